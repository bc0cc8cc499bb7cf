/** Findings as an editor wants them: diagnostics and quick fixes. */
import { CodeActionKind, DiagnosticSeverity, type CodeAction, type Diagnostic } from 'vscode-languageserver';
import type { Position, Span } from '../syntax';
import type { Finding, Fix, Severity } from './diagnostics/finding';
import { ignoreFix } from './diagnostics/ignore';
import type { SourceFile } from './model/source-file';
import { overlaps } from './model/spans';

/** An editor is sent no more than this for one file. */
export const MAX_DIAGNOSTICS = 1000;

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

/** A script or a package. */
type Ranged = Pick<SourceFile, 'uri' | 'range'>;

export function toDiagnostic(file: Pick<Ranged, 'range'>, finding: Finding): Diagnostic {
  const { code, message, severity } = finding;
  return { range: file.range(finding), severity: SEVERITIES[severity], code, message, source: 'etlops' };
}

export function unreadableDiagnostic({ message, position }: { message: string; position: Position }): Diagnostic {
  const range = { start: position, end: position };
  return { range, severity: SEVERITIES.error, code: 'unreadable', message, source: 'etlops' };
}

export function fixAction(file: Ranged, { title, edits }: Fix, finding?: Finding): CodeAction {
  return {
    title,
    kind: CodeActionKind.QuickFix,
    diagnostics: finding && [toDiagnostic(file, finding)],
    isPreferred: finding?.fix?.edits === edits,
    edit: { changes: { [file.uri]: edits.map((edit) => ({ range: file.range(edit), newText: edit.text })) } },
  };
}

export function quickFixes(file: SourceFile, findings: Finding[], selected: Span): CodeAction[] {
  const touched = findings.filter((finding) => overlaps(finding, selected));
  return [
    ...touched.flatMap((finding) => (finding.fix ? fixAction(file, finding.fix, finding) : [])),
    ...touched.flatMap((finding) => {
      const fix = finding.code === 'syntax' ? undefined : ignoreFix(file, finding);
      return fix ? fixAction(file, fix, finding) : [];
    }),
  ];
}
