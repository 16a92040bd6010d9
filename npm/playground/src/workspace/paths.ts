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
