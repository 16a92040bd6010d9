import type { VNode } from "preact";
import type { InputError } from "willjoin/browser";

import { focusEditor, jumpTo } from "../editor/editor";
import { isPlainPath } from "../workspace/paths";
import { addFile } from "../workspace/store";
import { Clause } from "./Clause";
import { placeName } from "./Place";
import type { Tone } from "./vocabulary";

export function Remarks({
  title,
  tone,
  remarks,
}: {
  title: string;
  tone: Tone;
  remarks: readonly InputError[];
}): VNode | null {
  if (remarks.length === 0) return null;
  return (
    <section class="panel remarks" data-tone={tone} aria-label={title}>
      <h2>{title}</h2>
      <ul>
        {remarks.map(({ message, location }) => (
          <li>
            <span>
              <Clause text={message} keepsCase />
            </span>
            {location && (
              <button class="link" onClick={() => jumpTo(location)}>
                {placeName(location)}
              </button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

function add(path: string): void {
  // A module or a `fileset` lacks a folder, and a name without an ending is most likely one.
  addFile(/\.[^/]*$/.test(path) ? path : `${path}/main.tf`);
  focusEditor();
}

export function MissingFiles({ paths }: { paths: readonly string[] }): VNode | null {
  if (paths.length === 0) return null;
  return (
    <section class="panel remarks" data-tone="note">
      <h2>The configuration reads files that are not here</h2>
      <ul>
        {paths.map((path) => (
          <li>
            <code>{path}</code>
            {isPlainPath(path) ? (
              <button class="button" aria-label={`Add ${path}`} onClick={() => add(path)}>
                Add
              </button>
            ) : (
              <span>Drop a folder that holds it too.</span>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
