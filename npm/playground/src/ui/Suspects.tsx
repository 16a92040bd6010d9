import type { VNode } from "preact";
import type { Finding, Rule } from "willjoin/browser";

import { counted } from "../words";
import { Clause } from "./Clause";
import { Disclosure } from "./Disclosure";
import { Markdown } from "./Markdown";

/** An error with more causes than this says too little to single one out. */
const FEW = 5;

function Suspect({ rule, startsOpen }: { rule: Rule; startsOpen?: boolean }): VNode {
  const summary = (
    <>
      <span>
        <Clause text={rule.summary} />
      </span>
      <span class="rule">{rule.id}</span>
    </>
  );
  return (
    <Disclosure class="suspect" startsOpen={startsOpen} summary={summary}>
      <Markdown text={rule.explanation} />
    </Disclosure>
  );
}

/** The rules whose faults lead to a pasted error. */
export function Suspects({
  rules,
  findings,
}: {
  rules: readonly Rule[];
  findings: readonly Finding[];
}): VNode {
  const found = rules.filter(({ id }) => findings.some(({ rule }) => rule === id));
  const others = rules.filter((rule) => !found.includes(rule));
  if (rules.length === 0) {
    return (
      <section class="panel">
        <h2>No rule knows this text as an error</h2>
        <p>
          If it is something else, say what under “Read as”. Otherwise paste the configuration
          itself.
        </p>
      </section>
    );
  }
  if (found.length === 0) {
    return (
      <section class="panel">
        <h2>What can cause this error</h2>
        <p>
          The best match comes first. With your configuration in another tab, this narrows to the
          causes that are found in it.
        </p>
        {rules.map((rule, index) => (
          <Suspect key={rule.id} rule={rule} startsOpen={index === 0 && rules.length <= FEW} />
        ))}
      </section>
    );
  }
  return (
    <section class="panel">
      <h2>What in your files can cause this error</h2>
      {found.map((rule) => (
        <Suspect key={rule.id} rule={rule} />
      ))}
      {others.length > 0 && (
        <Disclosure
          class="suspect others"
          summary={`${counted(others.length, "other cause")}, not found in them`}
        >
          {others.map((rule) => (
            <Suspect key={rule.id} rule={rule} />
          ))}
        </Disclosure>
      )}
    </section>
  );
}
