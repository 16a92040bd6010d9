// Puts the core's answer in terms of the page: the editor's paths and positions, and no flags.

import type { Location, Related, Rendering, Report } from "willjoin/browser";

import { nameOf } from "../workspace/paths";
import type { Placement, Request } from "./request";

const FLAG_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/; give it with --var or --var-file/g, " in these files"],
  [/load it with --var-file/g, "rename it to terraform.tfvars to load it"],
  [/, or pass both with --plan/g, " instead"],
  [/the repository; --root allows reading there/g, "the files that were given"],
  [/choose one with --stack/g, "remove the other stack files"],
];
const PROSE_FIELDS = new Set(["message", "reason", "help", "label", "assumes", "name", "detail"]);

function firstLine({ path, excerpt }: Placement): Location {
  const lines = excerpt.text.split("\n");
  const index = Math.max(
    0,
    lines.findIndex((line) => line.trim() !== ""),
  );
  const [line, text] = [excerpt.linesAbove + index + 1, lines[index] ?? ""];
  const column = excerpt.indent + Math.max(0, text.search(/\S/)) + 1;
  return {
    path,
    line,
    column,
    end_line: line,
    end_column: excerpt.indent + text.trimEnd().length + 1,
  };
}

class Restorer {
  private readonly lineCounts = new Map<Placement, number>();
  private readonly references: Map<string, string>;
  private readonly renamed: [string, string][];

  constructor(private readonly request: Request) {
    this.references = new Map(
      Array.from(request.standIns, ([reference, standIn]) => [standIn, reference]),
    );
    this.renamed = [...request.placements]
      .filter(([corePath, { path }]) => corePath !== path && corePath.startsWith(path))
      .flatMap(([corePath, { path }]): [string, string][] => [
        [corePath, path],
        [nameOf(corePath), nameOf(path)],
      ])
      .filter(([from, to]) => from.startsWith(to));
  }

  private lineCount(placement: Placement): number {
    const count = this.lineCounts.get(placement) ?? placement.excerpt.text.split("\n").length;
    this.lineCounts.set(placement, count);
    return count;
  }

  /** Null for a place in text that the page added. */
  private exactly(location: Location): Location | null {
    const placement = this.request.placements.get(location.path);
    if (!placement) return location;
    const { path, excerpt, linesAdded, isEncoded } = placement;
    if (isEncoded) return firstLine(placement);
    const [line, count] = [location.line - linesAdded, this.lineCount(placement)];
    if (line < 1 || line > count) return null;
    return {
      path,
      line: line + excerpt.linesAbove,
      column: location.column + excerpt.indent,
      end_line: Math.min(location.end_line - linesAdded, count + 1) + excerpt.linesAbove,
      end_column: location.end_column + (location.end_column > 1 ? excerpt.indent : 0),
    };
  }

  private nearest(location: Location): Location | null {
    const placement = this.request.placements.get(location.path);
    return this.exactly(location) ?? (placement ? firstLine(placement) : null);
  }

  private withReferences(text: string): string {
    return text.replace(
      /\bvar\._[\da-z]+_*/g,
      (standIn) => this.references.get(standIn) ?? standIn,
    );
  }

  private reword(prose: string): string {
    const replacements = [...FLAG_ADVICE, ...this.renamed];
    return replacements.reduce(
      (text, [from, to]) => text.replaceAll(from, () => to),
      this.withReferences(prose),
    );
  }

  /** Goes by field names, so that it serves every part of the answer that has a `location`. */
  restore(value: unknown, field = ""): unknown {
    if (typeof value === "string")
      return PROSE_FIELDS.has(field) ? this.reword(value) : this.withReferences(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) {
      const items = value.map((item: unknown) => this.restore(item, field));
      return field === "related" ? (items as Related[]).filter((item) => item.location) : items;
    }
    // These must be shown somewhere. An origin or an edit is either exact or absent.
    const needsPlace = ["findings", "errors", "node_groups"].includes(field);
    const entries = Object.entries(value).map(([key, inner]: [string, unknown]) => {
      if (key !== "location" || !inner) return [key, this.restore(inner, key)];
      return [key, needsPlace ? this.nearest(inner as Location) : this.exactly(inner as Location)];
    });
    return Object.fromEntries(entries);
  }
}

export function restored<Answer extends Report | Rendering>(
  answer: Answer,
  request: Request,
): Answer {
  return new Restorer(request).restore(answer) as Answer;
}
