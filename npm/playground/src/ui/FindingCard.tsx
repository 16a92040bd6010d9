import type { VNode } from "preact";
import type { Finding } from "willjoin/browser";

import { analysis } from "../checker/checker";
import { Clause } from "./Clause";
import { Disclosure } from "./Disclosure";
import { FixButton } from "./FixButton";
import { Icon } from "./Icon";
import { Markdown } from "./Markdown";
import { Place } from "./Place";
import { SEVERITY_TONES } from "./vocabulary";

export function FindingCard({ finding }: { finding: Finding }): VNode {
  const { severity, location, related } = finding;
  const rule = analysis.value?.rules.find(({ id }) => id === finding.rule);
  return (
    <article class="finding" data-tone={SEVERITY_TONES[severity]}>
      <p class="finding-kind">
        <strong>{severity}</strong>
        <span class="rule">{finding.rule}</span>
      </p>
      <h3>
        <Clause text={finding.message} />
      </h3>
      {(location || related.length > 0) && (
        <ul class="places">
          {location && <Place location={location} label={finding.label} />}
          {related.map((place) => (
            <Place location={place.location} label={place.message} />
          ))}
        </ul>
      )}
      <p class="help">
        <Icon name="arrow" />
        <span>
          <Clause text={finding.help} />
        </span>
      </p>
      {finding.fix && <FixButton fix={finding.fix} />}
      {finding.assumes.map((assumption) => (
        <p class="assumes">
          Assumes: <Clause text={assumption} keepsCase />
        </p>
      ))}
      {rule && (
        <Disclosure class="explanation" summary="Why this happens">
          <Markdown text={rule.explanation} />
        </Disclosure>
      )}
    </article>
  );
}
