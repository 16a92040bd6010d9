import { computed, signal } from "@preact/signals";

import { workspace } from "../workspace/store";
import type { Workspace } from "../workspace/workspace";
import type { Answer, Question } from "./worker";
// Inline, because a worker from a blob inherits the page's policy, and one from a URL does not.
import CheckWorker from "./worker?worker&inline";

const PAUSE_MS = 120;
const DEADLINE_SECONDS = 15;

/** The latest answer, with the workspace that it is about. */
export const outcome = signal<(Answer & { readonly workspace: Workspace }) | null>(null);
export const analysis = computed(() =>
  outcome.value && "analysis" in outcome.value ? outcome.value.analysis : null,
);
export const isChecking = computed(() => outcome.value?.workspace !== workspace.value);

/** Checks the workspace now and after each change. One question is out at a time, so answers keep their order. */
export function keepChecking(module: WebAssembly.Module): void {
  let worker: Worker | undefined;
  let isBusy = false;
  let pause: number | undefined;

  function ask(): void {
    if (isBusy || !isChecking.value) return;
    isBusy = true;
    const asked = workspace.value;
    const asking = (worker ??= new CheckWorker());
    const deadline = setTimeout(
      () => settle({ failure: `it took more than ${DEADLINE_SECONDS} seconds` }),
      DEADLINE_SECONDS * 1000,
    );
    function settle(answer: Answer): void {
      clearTimeout(deadline);
      asking.onmessage = asking.onerror = null;
      if ("failure" in answer) {
        asking.terminate();
        worker = undefined;
      }
      isBusy = false;
      outcome.value = { ...answer, workspace: asked };
      ask();
    }
    asking.onmessage = ({ data }: MessageEvent<Answer>): void => settle(data);
    asking.onerror = ({ message }): void =>
      settle({ failure: message || "its worker did not start" });
    asking.postMessage({ module, workspace: asked } satisfies Question);
  }

  ask();
  workspace.subscribe(() => {
    clearTimeout(pause);
    pause = setTimeout(ask, PAUSE_MS);
  });
}
