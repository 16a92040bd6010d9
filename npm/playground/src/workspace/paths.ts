/** With its final slash, and empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isPlainPath(path: string): boolean {
  const isPlain = (part: string): boolean => !["", ".", ".."].includes(part);
  return path.length <= 1024 && !/[\\\p{Cc}\p{Cs}]/u.test(path) && path.split("/").every(isPlain);
}

/** Whether two paths cannot both be files. */
export function collide(one: string, other: string): boolean {
  return one === other || one.startsWith(`${other}/`) || other.startsWith(`${one}/`);
}

const PROJECT_FILE =
  /\.(tf|tofu)(\.json)?$|(^|\/)(Pulumi\.ya?ml|terragrunt\.hcl|kustomization\.ya?ml)$/;
const CONFIGURATION =
  /\.(tf|tofu|tfvars)(\.json)?$|\.hcl$|(^|\/)(Pulumi\.[^/]+|package\.json|modules\.json|willjoin\.toml|index\.[jt]s|__main__\.py)$/;

export function isProjectFile(path: string): boolean {
  return PROJECT_FILE.test(path);
}

/** Whether a project could not be told without it. A script that is absent is at least missed. */
export function isConfiguration(path: string): boolean {
  return CONFIGURATION.test(path);
}

/** Tells the files whose content says what they are. In a dropped project, names do. */
export function isLoose(all: readonly string[]): (path: string) => boolean {
  const hasProject = all.some(isProjectFile);
  return (path) =>
    !hasProject || /^((before|after)\/)?[^/]+$/.test(path) || nameOf(path).startsWith("untitled");
}
