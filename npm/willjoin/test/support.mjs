import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const inRepository = (...parts) => path.join(repository, ...parts);
export const tool = (name) => inRepository("npm/willjoin/node_modules/.bin", name);

export const { version } = JSON.parse(fs.readFileSync(inRepository("npm/willjoin/package.json")));
export const tarball = inRepository(`dist/willjoin-${version}.tgz`);
export const native = inRepository("dist/willjoin");
export const component = inRepository("dist/willjoin.component.wasm");
export const python = inRepository("target/python/bin/python");

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "willjoin-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

export function write(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
  }
  return folder;
}

/** A new folder outside the checkout. */
export const folderWith = (files) => write(fs.mkdtempSync(path.join(scratch, "t")), files);

export function readFolder(folder) {
  const names = fs.readdirSync(folder, { recursive: true });
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
}

/** A user's project, with the packed tarball installed. */
export function install() {
  const folder = folderWith({ "package.json": "{}" });
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], {
    cwd: folder,
  });
  return {
    folder,
    require: createRequire(path.join(folder, "index.js")),
    command: path.join(folder, "node_modules/.bin/willjoin"),
  };
}

export function run(program, args, { input = "", env, ...options } = {}) {
  const settings = { maxBuffer: 1 << 28, env: { ...process.env, ...env }, ...options };
  return new Promise((resolve) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    // A program that reads no input may be gone before it is written.
    child.stdin.on("error", () => {}).end(input);
  });
}

export async function succeed(program, args, options) {
  const { status, stdout, stderr } = await run(program, args, options);
  assert.equal(status, 0, `${program}: ${stderr}${stdout.slice(-2000)}`);
  return stdout;
}
