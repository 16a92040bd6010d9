/** The part of a file that is checked, and where in the file it lies. */
export interface Excerpt {
  readonly text: string;
  readonly linesAbove: number;
  readonly lineCount: number;
  /** The columns that were taken off the start of each line. */
  readonly indent: number;
}

function excerptOf(text: string, linesAbove: number): Excerpt {
  return { text, linesAbove, lineCount: text.split("\n").length, indent: 0 };
}

/** The first Markdown code block, if nothing but prose stands before it, or else the whole text. */
export function unfenced(text: string): Excerpt {
  const opening = /^[ \t]*(`{3,}|~{3,})[\w-]*[ \t]*\r?\n/m.exec(text);
  if (!opening) return excerptOf(text, 0);
  const before = text.slice(0, opening.index);
  if (/^#!|^\s*\/\*|[{|]\s*$|<<|=\s*`/m.test(before)) return excerptOf(text, 0);
  const body = text.slice(opening.index + opening[0].length);
  const end = body.search(new RegExp(`^[ \\t]*${opening[1]}`, "m"));
  return excerptOf(end < 0 ? body : body.slice(0, end), before.split("\n").length);
}

/** Takes off the indent that all lines share, as Terraform does for a `<<-` heredoc. */
export function dedented(excerpt: Excerpt): Excerpt {
  const lines = excerpt.text.split("\n");
  const indents = lines.map((line) => line.search(/[^ \t\r]/)).filter((indent) => indent >= 0);
  if (indents.length < 2) return excerpt;
  const indent = indents.reduce((least, next) => Math.min(least, next));
  const margin = new RegExp(`^[ \\t]{0,${indent}}`);
  return { ...excerpt, indent, text: lines.map((line) => line.replace(margin, "")).join("\n") };
}
