import type { VNode } from "preact";
import type { GroupSummary } from "willjoin/browser";

import { Clause } from "./Clause";
import { STAGE_STATUSES, STAGES } from "./vocabulary";

/** How much of each stage was looked at. That is no verdict, so nothing here is green or red. */
export function Stages({ stages }: Pick<GroupSummary, "stages">): VNode {
  return (
    <section class="stages">
      <h3>What was checked</h3>
      <dl>
        {STAGES.map(({ name, label }) => {
          const { status, reason } = stages[name];
          return (
            <div data-status={status}>
              <dt>{label}</dt>
              <dd class="coverage">{STAGE_STATUSES[status]}</dd>
              {reason && (
                <dd class="detail">
                  <Clause text={reason} />
                </dd>
              )}
            </div>
          );
        })}
      </dl>
    </section>
  );
}
