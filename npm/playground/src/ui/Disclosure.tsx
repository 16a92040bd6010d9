import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

interface Props {
  readonly class: string;
  readonly summary: ComponentChildren;
  readonly startsOpen?: boolean;
  readonly children: ComponentChildren;
}

/** Its content is built only while it is open, which keeps a large project quick to type in. */
export function Disclosure({
  class: className,
  summary,
  startsOpen = false,
  children,
}: Props): VNode {
  const [chosen, choose] = useState<boolean | null>(null);
  const isOpen = chosen ?? startsOpen;
  const toggle = (event: Event): void => {
    event.preventDefault();
    choose(!isOpen);
  };
  return (
    <details class={className} open={isOpen}>
      <summary onClick={toggle}>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
