import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";

import { counted } from "../words";
import { shareLink } from "../workspace/links";
import { complain } from "../workspace/notice";
import { workspace } from "../workspace/store";
import { Icon } from "./Icon";

/** Chat and mail programs often cut a link that is longer. */
const SAFE_LENGTH = 8000;

export function Share(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [link, setLink] = useState("");
  const [status, setStatus] = useState("");

  async function open(): Promise<void> {
    const made = await shareLink();
    setLink(made);
    setStatus(
      made.length > SAFE_LENGTH ? "This link is long, and some programs will cut it short." : "",
    );
    dialog.current?.showModal();
  }

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(link);
      setStatus("Copied.");
    } catch {
      setStatus("The browser refused. Copy the link from the field.");
    }
  }

  return (
    <>
      <button class="button primary" onClick={() => open().catch(complain)}>
        <Icon name="link" /> Share
      </button>
      <dialog ref={dialog} aria-labelledby="share-title">
        <h2 id="share-title">Share a link</h2>
        <p>
          <strong>
            The link holds the full text of {counted(workspace.value.files.length, "file")}.
          </strong>{" "}
          Whoever has it can read it all, so take out secrets first. Nothing is uploaded: the text
          stands after the <code>#</code>, which browsers do not send.
        </p>
        <input
          aria-label="Link"
          readOnly
          value={link}
          onFocus={(event) => event.currentTarget.select()}
        />
        <div class="dialog-actions">
          <p role="status">{status}</p>
          <button class="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button class="button primary" onClick={copy}>
            Copy link
          </button>
        </div>
      </dialog>
    </>
  );
}
