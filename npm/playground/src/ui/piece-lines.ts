import type { Location, Piece } from "willjoin/browser";

/** Where the line with this index of a piece came from. */
function originOfLine(whole: Location, index: number): Location {
  const line = Math.min(whole.line + index, whole.end_line);
  const isLast = line === whole.end_line;
  // Escapes such as `\n` put several lines on one of the source.
  const column = line === whole.line ? whole.column : 1;
  return {
    path: whole.path,
    line,
    column,
    end_line: line,
    end_column: isLast ? whole.end_column : Number.MAX_SAFE_INTEGER,
  };
}

/** Cuts pieces at line breaks. An empty line keeps an empty piece, and so its origin. */
export function linesOf(pieces: readonly Piece[]): Piece[][] {
  const lines: Piece[][] = [];
  let line: Piece[] = [];
  for (const piece of pieces) {
    if (piece.kind !== "text") {
      line.push(piece);
      continue;
    }
    for (const [index, text] of piece.text.split(/(?<=\n)/).entries()) {
      const location = piece.location && originOfLine(piece.location, index);
      const shown = text.replace(/\n$/, "");
      if (shown !== "" || line.length === 0) line.push({ kind: "text", text: shown, location });
      if (shown === text) continue;
      lines.push(line);
      line = [];
    }
  }
  return line.length > 0 ? [...lines, line] : lines;
}
