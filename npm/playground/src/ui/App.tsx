import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { mountEditor } from "../editor/editor";
import { DropZone } from "./DropZone";
import { FileTabs } from "./FileTabs";
import { Header } from "./Header";
import { NoticeBar } from "./NoticeBar";
import { Pickers } from "./Pickers";
import { Results } from "./Results";
import { Summary } from "./Summary";

function Editor(): VNode {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (host.current) mountEditor(host.current);
  }, []);
  return <div class="editor" ref={host} />;
}

export function App(): VNode {
  return (
    <>
      <Header />
      <NoticeBar />
      <main>
        <Summary />
        <section class="source" aria-label="Files">
          <FileTabs />
          <Pickers />
          <Editor />
        </section>
        <Results />
      </main>
      <DropZone />
    </>
  );
}
