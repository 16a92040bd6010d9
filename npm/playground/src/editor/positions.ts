import type { Text } from "@codemirror/state";
import type { Location } from "willjoin/browser";

function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, to, text } = doc.line(line);
  // The core does not count a byte order mark.
  const mark = line === 1 && text.startsWith("\uFEFF") ? 1 : 0;
  return Math.min(from + mark + column - 1, to);
}

export function rangeOf(doc: Text, location: Location): { from: number; to: number } {
  const from = offset(doc, location.line, location.column);
  return { from, to: Math.max(from, offset(doc, location.end_line, location.end_column)) };
}
