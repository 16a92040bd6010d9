import type { VNode } from "preact";

import { focusEditor } from "../editor/editor";
import { type Example, EXAMPLES } from "../workspace/examples";
import { openExample, startBlank, untouchedExample } from "../workspace/store";
import { Icon, IconButton } from "./Icon";
import logo from "./logo.svg?inline";
import { Share } from "./Share";

function switchScheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.scheme
    ? dataset.scheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.scheme = isDark ? "light" : "dark";
}

function pasteOwn(): void {
  startBlank();
  focusEditor();
}

export function Header(): VNode {
  return (
    <header class="masthead">
      <div class="brand">
        <img src={logo} alt="" width="26" height="26" />
        <h1>willjoin</h1>
        <p>Why won’t my EKS node join?</p>
      </div>
      <nav class="examples" aria-label="Examples">
        <button onClick={pasteOwn}>
          <Icon name="add" /> Paste your own
        </button>
        {Object.entries(EXAMPLES).map(([example, title]) => (
          <button
            aria-current={untouchedExample.value === example}
            onClick={() => openExample(example as Example)}
          >
            {title}
          </button>
        ))}
      </nav>
      <div class="actions">
        <p class="privacy">
          <Icon name="lock" /> Nothing leaves this tab
        </p>
        <IconButton icon="contrast" label="Switch between light and dark" onClick={switchScheme} />
        <Share />
      </div>
    </header>
  );
}
