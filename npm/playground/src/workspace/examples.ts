import { nameOf } from "./paths";
import { createFile, type Workspace } from "./workspace";

export const EXAMPLES = {
  hardening: "Hardening script",
  "template-upgrade": "Module upgrade",
  "pulumi-depends-on": "Pulumi dependsOn",
  "private-cluster": "Private cluster",
  sound: "Sound project",
};
export type Example = keyof typeof EXAMPLES;

const TEXTS = import.meta.glob<string>(
  "../../../../examples/{hardening,template-upgrade,pulumi-depends-on,private-cluster,sound}/*",
  { query: "?raw", import: "default", eager: true },
);

export function exampleWorkspace(example: Example): Workspace {
  const files = Object.entries(TEXTS)
    .filter(([path]) => path.includes(`/examples/${example}/`))
    .map(([path, text]) => createFile(nameOf(path), text))
    .toSorted((one, other) => one.path.localeCompare(other.path, "en"));
  return { files, settings: {} };
}
