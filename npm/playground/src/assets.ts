import sansUrl from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import monoUrl from "@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2?url";
import wasmUrl from "willjoin/willjoin.wasm?url";

/** Policies add up, so this one takes back what index.html allows for the page's own assets. */
const CLOSED_POLICY =
  "default-src 'none'; script-src 'wasm-unsafe-eval'; img-src data:; worker-src blob:";

async function loadFont(family: string, url: string): Promise<void> {
  document.fonts.add(await new FontFace(family, `url("${url}")`, { weight: "100 800" }).load());
}

async function compileCore(): Promise<WebAssembly.Module> {
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Fetches the last of the page's assets, and then forbids every request, to its own host too. */
export async function loadAssetsAndClose(): Promise<WebAssembly.Module> {
  // The system's fonts will do if these fail.
  const fonts = Promise.allSettled([
    loadFont("Inter", sansUrl),
    loadFont("JetBrains Mono", monoUrl),
  ]);
  try {
    return await compileCore();
  } finally {
    await fonts;
    const meta = document.createElement("meta");
    meta.httpEquiv = "Content-Security-Policy";
    meta.content = CLOSED_POLICY;
    document.head.append(meta);
  }
}
