// The colours are the page's own custom properties, which reach into the editor's shadow root.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.meta], color: "var(--syntax-keyword)" },
  { tag: [tags.string, tags.labelName], color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--syntax-number)" },
  {
    tag: [tags.function(tags.variableName), tags.standard(tags.variableName)],
    color: "var(--syntax-keyword)",
  },
  { tag: [tags.definition(tags.propertyName), tags.attributeName], color: "var(--syntax-key)" },
  { tag: [tags.comment, tags.punctuation, tags.operator], color: "var(--muted)" },
]);

/** CodeMirror's own marks are pictures in fixed colours. */
function severityStyles(severity: string, tone: string): Record<string, Record<string, string>> {
  return {
    [`.cm-lintRange-${severity}`]: {
      backgroundImage: "none",
      backgroundColor: `var(--${tone}-wash)`,
      textDecoration: `underline wavy var(--${tone}-mark) 1px`,
    },
    [`.cm-lint-marker-${severity}`]: { content: "normal", background: `var(--${tone}-mark)` },
    [`.cm-diagnostic-${severity}`]: { borderLeft: `3px solid var(--${tone}-mark)` },
  };
}

const surface = { background: "var(--surface)", color: "var(--text)" };

const layout = EditorView.theme({
  "&": { ...surface, height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.7" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--text)" },
  ".cm-content ::selection, .cm-line::selection": { background: "var(--selection)" },
  ".cm-gutters": { ...surface, color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 2px 0 14px" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "transparent" },
  "&.cm-focused .cm-activeLine, &.cm-focused .cm-activeLineGutter": {
    background: "var(--active-line)",
  },
  ".cm-placeholder": { color: "var(--muted)", maxWidth: "36ch", whiteSpace: "normal" },
  ".cm-specialChar": { color: "var(--bad)" },
  ".cm-gutter-lint": { width: "18px" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "8px 6px 0" },
  ".cm-lint-marker": { width: "6px", height: "6px", borderRadius: "50%" },
  ".cm-lintRange": {
    paddingBottom: "0",
    textUnderlineOffset: "4px",
    textDecorationSkipInk: "none",
  },
  ...severityStyles("error", "bad"),
  ...severityStyles("warning", "risk"),
  ...severityStyles("info", "note"),
  ".cm-lintRange.cm-related": { textDecorationStyle: "dotted", textDecorationThickness: "2px" },
  ".cm-tooltip": {
    ...surface,
    border: "1px solid var(--border)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-diagnostic": {
    font: "13px/1.5 var(--sans)",
    maxWidth: "min(30rem, 85vw)",
    padding: "8px 12px",
  },
  ".cm-diagnostic p": { margin: "4px 0 0" },
  ".cm-diagnostic code": { font: "12px var(--mono)" },
  ".cm-diagnosticSource": {
    marginTop: "4px",
    font: "11px var(--mono)",
    color: "var(--muted)",
    opacity: "1",
  },
  ".cm-panels, .cm-textfield, .cm-button": { ...surface, borderColor: "var(--border)" },
});

export const theme: Extension = [layout, syntaxHighlighting(highlighting)];
