import type { Definition } from '../language/model/definition';
import type { DefinitionSet } from '../language/model/definition-set';
import type { EditorSettings } from '../language/protocol';

/** The index as one check saw it, so that saving a script checks again only the packages that use what it defines. */
export class Consulted {
  private readonly answers = new Map<string, Definition[]>();

  constructor(
    private readonly index: DefinitionSet,
    private readonly settings: EditorSettings,
  ) {}

  named(name: string): Definition[] {
    const answer = [...this.index.named(name)];
    this.answers.set(name, answer);
    return answer;
  }

  isStale(settings: EditorSettings): boolean {
    const differs = ([name, answer]: [string, Definition[]]): boolean => {
      const now = this.index.named(name);
      return now.length !== answer.length || now.some((each, at) => each !== answer[at]);
    };
    return JSON.stringify(settings) !== JSON.stringify(this.settings) || [...this.answers].some(differs);
  }
}
