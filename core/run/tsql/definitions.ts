import { tokenize } from '../../syntax/lexer';

/** Told by its first words, so that it holds for a batch that cannot be parsed too. */
export function isDefinition(batch: string): boolean {
  const words = tokenize(batch, 'tsql').tokens.values.slice(0, 4).join(' ');
  return /^(CREATE OR ALTER|CREATE|ALTER) (PROC|PROCEDURE|FUNCTION|TRIGGER|VIEW)\b/.test(words);
}
