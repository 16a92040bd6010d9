// Reads dropped or chosen files as text, and keeps account of what it leaves out.

import { isPlainPath } from "./paths";
import { createFile, type SourceFile } from "./workspace";

const FILE_MIB = 8;
const TOTAL_MIB = 32;
const FILE_COUNT = 2000;

const SKIPPED =
  /^(.*\/)?(\.git|node_modules|\.terraform\/(providers|plugins)|\.terragrunt-cache|\.venv)(?=\/|$)/;

function decode(bytes: Uint8Array): { text: string; encoding: string } | null {
  // Windows PowerShell redirects output as UTF-16.
  const mark = bytes.subarray(0, 2).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  try {
    // A UTF-8 byte order mark stays, since it would reach the node.
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: encoding === "utf-8" }).decode(
      bytes,
    );
    return text.includes("\0") ? null : { text, encoding };
  } catch {
    return null;
  }
}

export class Intake {
  readonly files: SourceFile[] = [];
  readonly remarks = new Set<string>();
  private bytes = 0;

  private skip(path: string, reason: string): void {
    this.remarks.add(`Skipped ${path}: ${reason}.`);
  }

  private admits(path: string): boolean {
    const skipped = SKIPPED.exec(path)?.[0];
    if (skipped) this.skip(skipped, "it holds no configuration of yours");
    else if (/\.tfstate(\.backup)?$/.test(path))
      this.skip(path, "state is not checked, and holds secrets");
    else if (!isPlainPath(path)) this.skip(path, "its name cannot be used");
    else if (this.files.some((file) => file.path === path))
      this.skip(path, "another file has that name");
    else if (this.files.length >= FILE_COUNT)
      this.skip("the rest", `the limit is ${FILE_COUNT} files`);
    else return true;
    return false;
  }

  async addFile(path: string, open: () => Promise<File>): Promise<void> {
    if (!this.admits(path)) return;
    try {
      const file = await open();
      if (file.size > FILE_MIB << 20) return this.skip(path, `it is larger than ${FILE_MIB} MiB`);
      if (this.bytes + file.size > TOTAL_MIB << 20)
        return this.skip(path, `the limit is ${TOTAL_MIB} MiB in all`);
      const decoded = decode(new Uint8Array(await file.arrayBuffer()));
      if (!decoded) {
        const hint = /plan/i.test(file.name) ? "; give the output of `terraform show -json`" : "";
        return this.skip(path, `it is a binary file, not UTF-8 or UTF-16 text${hint}`);
      }
      if (decoded.encoding !== "utf-8") this.remarks.add(`Converted ${path} from UTF-16.`);
      this.bytes += file.size;
      this.files.push(createFile(path, decoded.text));
    } catch {
      this.skip(path, "it cannot be read");
    }
  }

  async addEntry(entry: FileSystemEntry): Promise<void> {
    const path = entry.fullPath.replace(/^\//, "");
    if (entry.isFile) {
      return this.addFile(
        path,
        () => new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)),
      );
    }
    if (!this.admits(path)) return;
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    try {
      // A reader gives a folder's entries in batches, and then an empty one.
      for (;;) {
        const batch = await new Promise<FileSystemEntry[]>((...settle) =>
          reader.readEntries(...settle),
        );
        if (batch.length === 0) return;
        for (const child of batch) await this.addEntry(child);
      }
    } catch {
      this.skip(path, "it cannot be read");
    }
  }
}
