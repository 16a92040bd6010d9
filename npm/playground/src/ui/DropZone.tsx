import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { openDropped } from "../workspace/open-files";

/** The whole window takes files. It listens first, or the editor would insert their text. */
export function DropZone(): VNode {
  const [isOver, setOver] = useState(false);
  useLayoutEffect(() => {
    function handle(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setOver(event.type === "dragover");
      if (event.type === "drop") void openDropped(event.dataTransfer);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, true);
  }, []);
  return (
    <div class="drop-zone" hidden={!isOver}>
      <p>Drop files or a folder. They stay in this tab.</p>
    </div>
  );
}
