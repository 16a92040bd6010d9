// A CR that reaches a node is a fault, so the editor must neither add nor drop one unasked.

import { invertedEffects } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

export const setCrlf = StateEffect.define<boolean>();

/** Whether every line ends in CRLF. In a file with mixed endings, each CR is a visible character. */
const crlf = StateField.define<boolean>({
  create: () => false,
  update: (value, { effects }) => effects.findLast((effect) => effect.is(setCrlf))?.value ?? value,
});

function isAllCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

export function stateOfText(text: string, extensions: Extension): EditorState {
  const isCrlf = isAllCrlf(text);
  return EditorState.create({
    doc: isCrlf ? text.replaceAll("\r\n", "\n") : text,
    extensions: [
      extensions,
      EditorState.lineSeparator.of("\n"),
      crlf.init(() => isCrlf),
      invertedEffects.of(({ effects, startState }) =>
        effects.some((effect) => effect.is(setCrlf)) ? [setCrlf.of(startState.field(crlf))] : [],
      ),
      // Windows adds CRs to whatever is copied, so those on the clipboard prove nothing.
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      // Text that replaces a whole file does not inherit its endings.
      EditorState.transactionExtender.of(({ startState, changes, docChanged, effects }) => {
        const { from, to } = startState.selection.main;
        const replacesAll = docChanged && to - from === changes.length && effects.length === 0;
        return replacesAll && startState.field(crlf) ? { effects: setCrlf.of(false) } : null;
      }),
    ],
  });
}

export function textOfState(state: EditorState): string {
  return state.doc.sliceString(0, undefined, state.field(crlf) ? "\r\n" : "\n");
}
