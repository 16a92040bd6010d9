import { nameOf } from "../workspace/paths";
import type { Kind, SourceFile } from "../workspace/workspace";
import { detect } from "./detect";
import { masked } from "./hcl";

export const TERRAFORM_NAME = /\.(tf|tofu)(\.json)?$/;
export const SCRIPT_NAME = /\.[cm]?[jt]sx?$/;
export const YAML_NAME = /\.ya?ml$/;
const SUPPORT_NAME =
  /\.(tfvars(\.json)?|tftpl|tpl|tmpl|md|hcl|lock|py|go|cs)$|^(Pulumi\.|package(-lock)?\.json|pnpm-lock|tsconfig|willjoin\.toml|\.)/;

function ofTerraformName({ path, text }: SourceFile): Kind {
  if (path.includes(".terraform/")) return "terraform";
  const detected = detect(text);
  if (detected) return detected;
  // Prose is taken for an error. A block that is still being typed is not.
  const code = masked(text).trim();
  return /^$|^[a-z]+$|^[a-z_]+\s*["{]|^\{/.test(code) ? "terraform" : "error";
}

function ofOtherName(
  file: SourceFile,
  files: readonly SourceFile[],
  project: readonly SourceFile[],
): Kind {
  const name = nameOf(file.path);
  const detected = detect(file.text);
  if (detected === "pulumi" && SCRIPT_NAME.test(name)) return detected;
  if (detected === "manifest" && YAML_NAME.test(name)) return detected;
  const isInFolder = name !== file.path;
  const isPartOfProject = project.some(
    (source) => source !== file && (isInFolder || source.text.includes(name)),
  );
  const suitsName =
    SUPPORT_NAME.test(name) && (!detected || project.length > 0 || name.endsWith("pl"));
  if (files.length > 1 && (isPartOfProject || suitsName)) return "support";
  if (detected) return detected;
  const isData = YAML_NAME.test(name) || name.endsWith(".json") || SCRIPT_NAME.test(name);
  return files.length > 1 &&
    (isInFolder || (isData && /^\s*([{[]|[\w-]+:\s)|[;{]$/m.test(file.text)))
    ? "support"
    : "error";
}

/**
 * What each file is taken for, before any override. The content decides, except that a script or
 * a template that belongs to a project is checked through that project, and not on its own.
 */
export function classify(files: readonly SourceFile[]): Map<SourceFile, Kind> {
  const kinds = new Map<SourceFile, Kind>();
  for (const file of files) {
    if (TERRAFORM_NAME.test(file.path)) kinds.set(file, ofTerraformName(file));
  }
  const project = files.filter((file) => {
    // Of a program in Python or Go, only the project file is known for what it is.
    if (SUPPORT_NAME.test(nameOf(file.path))) return file.path.endsWith("/Pulumi.yaml");
    const kind = file.kind ?? kinds.get(file) ?? detect(file.text);
    return kind === "terraform" || kind === "pulumi" || kind === "entry";
  });
  for (const file of files) {
    if (!kinds.has(file)) kinds.set(file, ofOtherName(file, files, project));
  }
  return kinds;
}
