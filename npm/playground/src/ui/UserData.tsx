import type { VNode } from "preact";
import type { Finding, Location, Piece, RenderedGroup } from "willjoin/browser";

import { jumpTo } from "../editor/editor";
import { Clause } from "./Clause";
import { linesOf } from "./piece-lines";
import { placeName } from "./Place";
import { SEVERITY_TONES } from "./vocabulary";

/** User data may hold 16 KB, so only what is already a fault is cut. */
const LINE_COUNT = 1000;

function Stretch({ piece, index }: { piece: Piece; index: number }): VNode {
  if (piece.kind !== "text") {
    const [text, title] =
      piece.kind === "hole"
        ? [piece.text, "Not known from these files"]
        : ["sensitive", "A secret"];
    return (
      <span class="hole" title={title} data-piece={index}>
        {text}
      </span>
    );
  }
  return (
    <span class={piece.location ? "own" : "added"} data-piece={index}>
      {piece.text.replaceAll("\r", "␍")}
    </span>
  );
}

function startsBeforeEnd(one: Location, other: Location): boolean {
  return (
    one.line < other.end_line || (one.line === other.end_line && one.column < other.end_column)
  );
}

function overlap(one: Location | null, other: Location | null): boolean {
  if (!one || one.path !== other?.path) return false;
  return startsBeforeEnd(one, other) && startsBeforeEnd(other, one);
}

function findingAt(pieces: readonly Piece[], findings: readonly Finding[]): Finding | undefined {
  return findings.find((finding) =>
    [finding, ...finding.related].some((place) =>
      pieces.some((piece) => overlap(piece.location, place.location)),
    ),
  );
}

function Line({
  pieces,
  findings,
}: {
  pieces: readonly Piece[];
  findings: readonly Finding[];
}): VNode {
  const stretches = (
    <span>
      {pieces.map((piece, index) => (
        <Stretch piece={piece} index={index} />
      ))}
    </span>
  );
  const origin = pieces.find((piece) => piece.location)?.location;
  if (!origin) return <div class="line">{stretches}</div>;
  const finding = findingAt(pieces, findings);
  // One line may come from several places, and then the piece under the pointer decides.
  const jump = ({ target }: MouseEvent): void =>
    jumpTo(pieces[Number((target as HTMLElement).dataset.piece)]?.location ?? origin);
  return (
    <button
      class="line"
      title={`Go to ${placeName(origin)}`}
      data-tone={finding && SEVERITY_TONES[finding.severity]}
      onClick={jump}
    >
      {stretches}
    </button>
  );
}

function Part({
  title,
  pieces,
  findings,
}: {
  title: string | null;
  pieces: readonly Piece[];
  findings: readonly Finding[];
}): VNode {
  const lines = linesOf(pieces);
  return (
    <figure class="part">
      {title && <figcaption>{title}</figcaption>}
      <div class="lines">
        {lines.slice(0, LINE_COUNT).map((line) => (
          <Line pieces={line} findings={findings} />
        ))}
      </div>
      {lines.length > LINE_COUNT && (
        <p class="absent">{lines.length - LINE_COUNT} more lines are not shown.</p>
      )}
    </figure>
  );
}

export function UserData({
  group,
  findings,
}: {
  group: RenderedGroup;
  findings: readonly Finding[];
}): VNode {
  // MIME that cannot be split has no parts.
  const parts =
    group.parts.length > 0 ? group.parts : [{ content_type: null, pieces: group.pieces }];
  const hasText = group.state === "known" || group.state === "partial";
  const titleOf = (type: string | null, index: number): string | null =>
    type === null && parts.length === 1
      ? null
      : `Part ${index + 1} of ${parts.length} · ${type ?? "no type"}`;
  return (
    <section class="user-data">
      <h3>The user data that it gets</h3>
      {group.state === "none" && <p class="absent">None from this configuration.</p>}
      {group.state === "unknown" && (
        <p class="absent">
          Not known: <Clause text={group.reason ?? "the files do not show it"} keepsCase />
        </p>
      )}
      {hasText &&
        parts.map((part, index) => (
          <Part
            title={titleOf(part.content_type, index)}
            pieces={part.pieces}
            findings={findings}
          />
        ))}
      {hasText && (
        <p class="legend">
          <span class="key own">yours: click to go there</span>
          <span class="key added">added for you</span>
          <span class="hole">not yet known</span>
        </p>
      )}
    </section>
  );
}
