import { decodeFragment, encodeFragment } from "./link-format";
import { complain } from "./notice";
import { activeFile, replaceWorkspace, workspace } from "./store";
import type { Workspace } from "./workspace";

let linked: Workspace | undefined;

export async function shareLink(): Promise<string> {
  const link = new URL(location.href);
  link.hash = await encodeFragment({ workspace: workspace.value, active: activeFile.value });
  return link.href;
}

async function openLink(): Promise<void> {
  const { hash } = location;
  if (hash === "") return;
  try {
    const shared = await decodeFragment(hash.slice(1));
    if (location.hash !== hash) return;
    linked = shared.workspace;
    replaceWorkspace(linked, shared.active);
  } catch (problem) {
    complain(problem);
  }
}

/** Opens the link in the address bar, now and whenever it changes. */
export async function followLinks(): Promise<void> {
  await openLink();
  addEventListener("hashchange", () => void openLink());
  // After an edit the address would stand for other text than what is on show.
  workspace.subscribe((current) => {
    if (!linked || current === linked) return;
    linked = undefined;
    history.replaceState(null, "", location.pathname + location.search);
  });
}
