// Gives a file new contents in one step, for `--fix`.

import * as fs from "node:fs";
import * as path from "node:path";

const WRITE_BITS = 0o222;

export function replace(file: string, bytes: Uint8Array): void {
  const { mode, uid, gid } = fs.statSync(file);
  if ((mode & WRITE_BITS) === 0) throw Object.assign(new Error("read-only"), { code: "EACCES" });
  // The global is loaded on first use, which an import would make every run pay for.
  const temporary = path.join(path.dirname(file), `.${crypto.randomUUID()}`);
  try {
    fs.writeFileSync(temporary, bytes, { flag: "wx", mode: 0o600, flush: true });
    // Only root may give a file away, and only root's run would otherwise take it from its owner.
    if (process.getuid?.() === 0) fs.chownSync(temporary, uid, gid);
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
