// Just enough of HCL to tell what shape a fragment has. The core does the parsing.

const OPAQUE =
  /<<-?(\w+)\r?\n[^]*?(?:^[ \t]*\1[ \t]*\r?$|$(?![^]))|"(?:[^"\\\n]|\\.)*"|(?:#|\/\/).*|\/\*[^]*?(?:\*\/|$(?![^]))/gm;

/** The text with its comments blanked and its strings and heredocs filled in. No offset changes. */
export function masked(text: string): string {
  return text.replace(OPAQUE, (match) => {
    if (match.startsWith('"')) return `"${"_".repeat(match.length - 2)}"`;
    const blank = match.replace(/[^\n]/g, " ");
    return match.startsWith("<") ? `~${blank.slice(1)}` : blank;
  });
}

interface Assignment {
  readonly key: string;
  readonly isObject: boolean;
}

/** The assignments that stand outside every bracket. */
export function outerAssignments(text: string): Assignment[] {
  const assignments: Assignment[] = [];
  let depth = 0;
  for (const { 0: token, 1: key, index } of masked(text).matchAll(
    /(?<![\w.-])"?([\w-]+)"?[ \t]*[=:](?!=)[ \t]*\{?|[{[(}\])]/g,
  )) {
    if (key && depth === 0) {
      const start = index + token.indexOf(key);
      assignments.push({
        key: text.slice(start, start + key.length),
        isObject: token.endsWith("{"),
      });
    }
    if (/[{[(]$/.test(token)) depth++;
    else if (!key) depth--;
  }
  return assignments;
}

/** Blanks what quoting leaves behind: lines of `...`, and a final comma. No offset changes. */
export function withoutLeftovers(text: string): string {
  const leftovers = [
    ...masked(text).matchAll(/(?<=^[ \t]*)(?:\.{3}|…)(?=[ \t]*\r?$)|,(?=\s*$(?![^]))/gm),
  ];
  return leftovers.reduce(
    (result, { 0: { length }, index }) =>
      result.slice(0, index) + " ".repeat(length) + result.slice(index + length),
    text,
  );
}
