// Pasted Terraform refers to things that were left behind. Each becomes an unknown value.

import { folderOf } from "../workspace/paths";
import { codeOnly, masked } from "./hcl";
import type { Request } from "./request";

const REFERENCE =
  /(?<![\w.-])(data\.\w+|var|local|module|(?:aws|cloudinit|helm|kubectl|kubernetes|local|null|random|time|tls)_\w+)\.[A-Za-z_][\w-]*/g;

function declaredIn(source: string): Set<string> {
  const declared = new Set<string>();
  const headers = /^[ \t]*(variable|module|resource|data)[ \t]+"?([\w-]+)"?(?:[ \t]+"?([\w-]+))?/gm;
  for (const [, block, first, second] of source.matchAll(headers)) {
    const root = { variable: ["var"], resource: [] }[block ?? ""] ?? [block];
    declared.add([...root, first, second].filter(Boolean).join("."));
  }
  // Keys of nested objects count too, which at worst leaves the core to report the reference.
  for (const [block] of masked(source).matchAll(
    /^([ \t]*)locals\s*\{(?:.*\}[ \t\r]*$|[^]*?^\1\})/gm,
  )) {
    for (const [, name] of block.matchAll(/([\w-]+)\s*=/g)) declared.add(`local.${name}`);
  }
  return declared;
}

/** A variable as long as the reference, so that no column moves. */
function standInFor(reference: string, request: Request): string {
  const { standIns } = request;
  const standIn =
    standIns.get(reference) ?? `var._${standIns.size.toString(36)}`.padEnd(reference.length, "_");
  standIns.set(reference, standIn);
  return standIn;
}

/** An empty resource in its place would have faults of its own, such as a role without policies. */
function declareIn(request: Request, paths: readonly string[]): string {
  const sources = paths.map((path) => request.files.get(path) ?? "");
  const declared = declaredIn(sources.join("\n"));
  const blocks = new Set<string>();
  for (const [position, path] of paths.entries()) {
    const source = sources[position] ?? "";
    const code = codeOnly(source);
    const rewritten = source.replace(REFERENCE, (reference, root: string, at: number) => {
      if (declared.has(reference) || !code.startsWith(reference, at)) return reference;
      const isLoopName = new RegExp(
        `\\bfor (\\w+, *)?${root.split(".")[0]}\\b|dynamic "${root}"`,
      ).test(source);
      if (isLoopName) return reference;
      const variable = root === "var" ? reference : standInFor(reference, request);
      blocks.add(`variable "${variable.slice("var.".length)}" {}\n`);
      return variable;
    });
    request.files.set(path, rewritten);
  }
  return [...blocks].join("");
}

/** A dropped folder is a whole project, and is left as it is unless a fragment was pasted into it. */
export function declareWhatIsMissing(request: Request): void {
  const pasted = [...request.placements].filter(
    ([corePath, { path }]) =>
      corePath.endsWith(".tf") && (folderOf(path) === "" || corePath !== path),
  );
  for (const [folder, placement] of new Map(
    pasted.map(([corePath, one]) => [folderOf(corePath), one]),
  )) {
    const siblings = [...request.files.keys()].filter((path) => folderOf(path) === folder);
    if (siblings.some((path) => /\.(tf|tofu)\.json$/.test(path))) continue;
    const blocks = declareIn(
      request,
      siblings.filter((path) => /\.(tf|tofu)$/.test(path)),
    );
    if (blocks !== "") request.supply(`${placement.path}.declarations.tf`, blocks, placement);
  }
}
