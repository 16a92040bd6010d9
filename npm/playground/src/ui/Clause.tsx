import type { VNode } from "preact";

import { capitalised } from "../words";

/** A message of the core. It may quote the user, so only its `code spans` are formatted. */
export function Clause({ text, keepsCase }: { text: string; keepsCase?: boolean }): VNode {
  const parts = (keepsCase ? text : capitalised(text)).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}
