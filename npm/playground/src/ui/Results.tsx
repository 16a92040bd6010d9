import type { VNode } from "preact";

import { type Analysis, type Group, keyOf } from "../checker/analyse";
import { isChecking, outcome } from "../checker/checker";
import { Causes } from "./Causes";
import { Changes } from "./Changes";
import { FindingCard } from "./FindingCard";
import { Gaps } from "./Gaps";
import { GroupPanel } from "./GroupPanel";
import { MissingFiles, Remarks } from "./Remarks";
import { VERDICTS } from "./vocabulary";

const OPEN_GROUPS = 3;

const rank = ({ summary }: Group): number => Object.keys(VERDICTS).indexOf(summary.verdict);

function NoGroup(): VNode {
  return (
    <section class="panel empty">
      <h2>No node group found</h2>
      <p>Paste what you have into the editor, or drop files or a folder anywhere on this page.</p>
      <ul>
        <li>
          Terraform, or one entry such as <code>web = {"{ ami_id = … }"}</code>
        </li>
        <li>A Pulumi program in TypeScript, JavaScript or Python</li>
        <li>
          The output of <code>terraform show -json</code>
        </li>
        <li>
          A Karpenter <code>EC2NodeClass</code> or an eksctl <code>ClusterConfig</code>
        </li>
        <li>User data: a script, MIME, TOML or base64</li>
        <li>The error that you got, a boot log, or a whole post with any of these</li>
      </ul>
    </section>
  );
}

function Report({ analysis }: { analysis: Analysis }): VNode {
  const { groups, findings, errors, causes, modules } = analysis;
  const grouped = new Set(groups.flatMap((group) => group.findings));
  const others = findings.filter((finding) => !grouped.has(finding));
  return (
    <>
      <Gaps />
      {analysis.comparison && <Changes comparison={analysis.comparison} />}
      <Remarks title="Could not be read" tone="bad" remarks={errors} />
      <MissingFiles paths={analysis.missingFiles} />
      {causes && (
        <Causes causes={causes} steps={analysis.nextSteps} hasGroups={groups.length > 0} />
      )}
      {others.length > 0 && (
        <section class="panel">
          <h2>Beyond any one node group</h2>
          {others.map((finding) => (
            <FindingCard finding={finding} />
          ))}
        </section>
      )}
      {groups
        .toSorted((one, other) => rank(one) - rank(other))
        .map((group, index) => (
          <GroupPanel key={keyOf(group.summary)} group={group} startsOpen={index < OPEN_GROUPS} />
        ))}
      {groups.length + errors.length === 0 && !causes && <NoGroup />}
      <Remarks
        title="Not checked"
        tone="plain"
        remarks={analysis.unchecked.map(({ reason, location }) => ({ message: reason, location }))}
      />
      {groups.length > 0 && (
        <p class="fine-print">
          {[
            ...new Set(
              modules.map(({ source, version }) => `Checked against ${source} ${version}. `),
            ),
          ]}
          What the files do not show, such as the image itself, is not checked.
        </p>
      )}
    </>
  );
}

export function Results(): VNode {
  const current = outcome.value;
  return (
    <section
      id="results"
      class="results"
      aria-label="Results"
      aria-busy={isChecking.value}
      tabIndex={0}
    >
      {current && "analysis" in current && <Report analysis={current.analysis} />}
      {current && "failure" in current && (
        <section class="panel remarks" data-tone="bad" role="alert">
          <h2>The check was stopped</h2>
          <p>
            Reason: {current.failure}. Your text is unchanged, and the next edit starts a fresh
            check.
          </p>
        </section>
      )}
    </section>
  );
}
