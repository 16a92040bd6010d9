import type { VNode } from "preact";
import type { HopState, NetworkHop, NetworkPath } from "willjoin/browser";

import { jumpTo } from "../editor/editor";
import { Clause } from "./Clause";
import { Disclosure } from "./Disclosure";
import { Icon, type IconName } from "./Icon";
import type { Tone } from "./vocabulary";

const STATES: Record<HopState, { label: string; tone: Tone; icon: IconName }> = {
  open: { label: "lets it through", tone: "good", icon: "check" },
  unknown: { label: "unknown", tone: "plain", icon: "question" },
  blocked: { label: "ends here", tone: "bad", icon: "close" },
};

function isBlocked(path: NetworkPath): boolean {
  return path.hops.some((hop) => hop.state === "blocked");
}

function Hop({ hop }: { hop: NetworkHop }): VNode {
  const { label, tone, icon } = STATES[hop.state];
  const { location, name } = hop;
  return (
    <li class="hop" data-state={hop.state} data-tone={tone}>
      <Icon name={icon} />
      {location ? (
        <button onClick={() => jumpTo(location)}>{name}</button>
      ) : (
        <span>{name}</span>
      )}{" "}
      <span class={hop.state === "blocked" ? "state" : "visually-hidden"}>{label}</span>
    </li>
  );
}

function Path({ path }: { path: NetworkPath }): VNode {
  const reason = path.hops.find((hop) => hop.reason)?.reason;
  return (
    <div>
      <dt>To {path.destination}</dt>
      <dd>
        <ol>
          {path.hops.map((hop) => (
            <Hop hop={hop} />
          ))}
        </ol>
        {reason && (
          <p class="detail">
            <Clause text={reason} keepsCase />
          </p>
        )}
      </dd>
    </div>
  );
}

/** The paths of each subnet. The first subnet in which one is blocked starts open. */
export function Paths({ paths }: { paths: readonly NetworkPath[] }): VNode | null {
  if (paths.length === 0) return null;
  const subnets = new Set(paths.map((path) => path.subnet));
  const firstBlocked = paths.find(isBlocked)?.subnet;
  return (
    <section class="paths">
      <h3>The network</h3>
      {[...subnets].map((subnet) => (
        <Disclosure class="subnet" summary={subnet} startsOpen={subnet === firstBlocked}>
          <dl>
            {paths
              .filter((path) => path.subnet === subnet)
              .map((path) => (
                <Path path={path} />
              ))}
          </dl>
        </Disclosure>
      ))}
    </section>
  );
}
