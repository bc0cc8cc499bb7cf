import type { SignatureHelp } from 'vscode-languageserver';
import { activeParameter, slotAt } from './calls';
import type { Context } from './context';
import { calleesOf } from './lookup';
import { signatureOf } from './model/definition';

export function signatureHelp(context: Context, offset: number): SignatureHelp | null {
  const slot = slotAt(context.file, offset);
  const routine = slot && calleesOf(context, slot.call)[0];
  if (!slot || !routine) return null;
  const { label, spans } = signatureOf(routine);
  const active = activeParameter(routine, slot);
  return {
    signatures: [
      {
        label,
        documentation: routine.doc,
        parameters: routine.parameters.map(({ doc }, index) => ({ label: spans[index]!, documentation: doc })),
      },
    ],
    activeSignature: 0,
    activeParameter: active ? routine.parameters.indexOf(active) : null,
  };
}
