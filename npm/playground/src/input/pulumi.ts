// Supplies what a pasted Pulumi program lacks: its project file, its imports and a pinned @pulumi/eks.

import { folderOf, nameOf } from "../workspace/paths";
import type { SourceFile } from "../workspace/workspace";
import { SCRIPT_NAME } from "./classify";
import type { Excerpt } from "./excerpt";
import type { Choices } from "./guesses";
import type { Request } from "./request";

export const PROJECT_FILE = /(^|\/)Pulumi\.ya?ml$/;

function missingImports(text: string): string[] {
  if (text.includes("@pulumi/")) return [];
  return ["pulumi", "aws", "eks"]
    .filter(
      (name) =>
        text.includes(`${name}.`) && !new RegExp(`(const|let|var|as) ${name}\\b`).test(text),
    )
    .map((name) => `import * as ${name} from "@pulumi/${name}";`);
}

function pinEks(request: Request, folder: string, choices: Choices): void {
  const path = `${folder}package.json`;
  const manifest = request.files.get(path) ?? "{}";
  if (manifest.includes('"@pulumi/eks"')) return;
  try {
    const parsed = JSON.parse(manifest) as { dependencies?: object };
    const dependencies = { ...parsed.dependencies, "@pulumi/eks": choices.get("pulumiEksVersion") };
    request.files.set(path, JSON.stringify({ ...parsed, dependencies }));
  } catch {
    // The core reports a package.json that it cannot read.
  }
}

function corePathOf(
  { path, text }: SourceFile,
  projects: readonly string[],
  files: readonly SourceFile[],
): string {
  // Inside another project it would be a module that nothing imports.
  if (!SCRIPT_NAME.test(path))
    return projects.length > 0 ? `${path}.program/index.ts` : `${path}.ts`;
  // TypeScript pasted over a JavaScript program.
  const typescript = path.replace(/(^|\/)index\.js$/, "$1index.ts");
  const isNamedElsewhere = files.some(
    (other) => other.path === typescript || other.text.includes("index.js"),
  );
  return isNamedElsewhere || text.includes("require(") ? path : typescript;
}

export function placeProgram(
  request: Request,
  file: SourceFile,
  files: readonly SourceFile[],
  excerpt: Excerpt,
  choices: Choices,
): void {
  const projects = [...request.files.keys()]
    .filter((path) => PROJECT_FILE.test(path))
    .map(folderOf)
    .filter((folder) => file.path.startsWith(folder));
  const corePath = corePathOf(file, projects, files);
  const before = missingImports(excerpt.text);
  request.place(
    corePath,
    file.path,
    excerpt,
    before.length > 0 ? { before, after: [] } : undefined,
  );
  const project = SCRIPT_NAME.test(file.path) ? projects.toSorted().at(-1) : undefined;
  if (project === undefined) {
    const yaml = `name: pasted\nruntime: nodejs\nmain: ${JSON.stringify(nameOf(corePath))}\n`;
    request.supply(`${folderOf(corePath)}Pulumi.yaml`, yaml, {
      path: file.path,
      excerpt,
      linesAdded: 0,
    });
  }
  if (request.files.get(corePath)?.includes("@pulumi/eks"))
    pinEks(request, project ?? folderOf(corePath), choices);
}
