import type { VNode } from "preact";
import type { Finding, Rule } from "willjoin/browser";

import { Clause } from "./Clause";
import { Disclosure } from "./Disclosure";
import { Markdown } from "./Markdown";

/** An error with more causes than this says too little to single one out. */
const FEW = 5;

/** The rules whose faults lead to a pasted error. */
export function Suspects({
  rules,
  findings,
}: {
  rules: readonly Rule[];
  findings: readonly Finding[];
}): VNode {
  const isFound = ({ id }: Rule): boolean => findings.some(({ rule }) => rule === id);
  const sorted = [...rules.filter(isFound), ...rules.filter((rule) => !isFound(rule))];
  return (
    <section class="panel suspects">
      <h2>
        {rules.length > 0 ? "What can cause this error" : "No rule knows this text as an error"}
      </h2>
      <p>
        {rules.length > 0
          ? "The best match comes first. Add your configuration as another file to see which one you have."
          : "If it is something else, say what under “Read as”. Otherwise paste the configuration itself."}
      </p>
      {sorted.map((rule, index) => (
        <Disclosure
          key={rule.id}
          class="suspect"
          startsOpen={index === 0 && sorted.length <= FEW}
          summary={
            <>
              <span>
                <Clause text={rule.summary} />
              </span>
              {isFound(rule) && (
                <span class="badge" data-tone="bad">
                  In your files
                </span>
              )}
              <span class="rule">{rule.id}</span>
            </>
          }
        >
          <Markdown text={rule.explanation} />
        </Disclosure>
      ))}
    </section>
  );
}
