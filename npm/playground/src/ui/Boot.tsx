import type { VNode } from "preact";
import type { BootStep } from "willjoin/browser";

import { jumpTo } from "../editor/editor";
import { Clause } from "./Clause";
import { Icon, type IconName } from "./Icon";
import type { Tone } from "./vocabulary";

const STATES: Record<BootStep["state"], { label: string; tone: Tone; icon?: IconName }> = {
  runs: { label: "runs", tone: "good" },
  unknown: { label: "unknown", tone: "plain", icon: "question" },
  "may-stop": { label: "may stop here", tone: "risk", icon: "exclamation" },
  stops: { label: "stops here", tone: "bad", icon: "close" },
  "not-reached": { label: "not reached", tone: "plain" },
};

function Step({ step }: { step: BootStep }): VNode {
  const { label, tone, icon } = STATES[step.state];
  const { location, nested, title, detail } = step;
  const name = nested ? title : <Clause text={title} keepsCase />;
  const isMarked = tone === "risk" || tone === "bad";
  return (
    <li
      class={nested ? "step nested" : "step"}
      data-state={step.state}
      data-tone={tone}
      title={step.rules.join(", ") || undefined}
    >
      <span class="marker">{icon && <Icon name={icon} />}</span>
      <div>
        {location ? (
          <button class="step-title" onClick={() => jumpTo(location)}>
            {name}
          </button>
        ) : (
          <span class="step-title">{name}</span>
        )}{" "}
        <span class={isMarked ? "state" : "visually-hidden"}>{label}</span>
        {detail && (
          <p class="detail">
            <Clause text={detail} keepsCase />
          </p>
        )}
      </div>
    </li>
  );
}

export function Boot({ steps }: { steps: readonly BootStep[] }): VNode | null {
  if (steps.length === 0) return null;
  return (
    <section class="boot">
      <h3>The boot</h3>
      <ol>
        {steps.map((step) => (
          <Step step={step} />
        ))}
      </ol>
    </section>
  );
}
