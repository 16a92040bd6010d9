import type { VNode } from "preact";

import { notice } from "../workspace/notice";
import { bringBack, setAside } from "../workspace/store";
import { Clause } from "./Clause";
import { Icon, IconButton } from "./Icon";

export function NoticeBar(): VNode {
  const current = notice.value;
  const kept = setAside.value.length;
  return (
    <aside aria-label="Messages" aria-live="polite">
      {current && (
        <div class="notice" data-tone={current.isProblem ? "bad" : "note"}>
          <div>
            <p>{current.text}</p>
            {!!current.details?.length && (
              <ul tabIndex={0}>
                {current.details.map((detail) => (
                  <li>
                    <Clause text={detail} />
                  </li>
                ))}
              </ul>
            )}
          </div>
          <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = null)} />
        </div>
      )}
      {kept > 0 && (
        <div class="notice" data-tone="plain">
          <p>Your earlier text is kept{kept > 1 && `, in ${kept} versions`}.</p>
          <button class="button" onClick={bringBack}>
            <Icon name="back" /> Bring it back
          </button>
          <button class="button" onClick={() => (setAside.value = [])}>
            Discard it
          </button>
        </div>
      )}
    </aside>
  );
}
