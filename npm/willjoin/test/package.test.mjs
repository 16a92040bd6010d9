import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  inRepository,
  install,
  native,
  readFolder,
  succeed,
  tarball,
  tool,
  version,
  write,
} from "./support.mjs";

const project = install();

test("dist holds a static binary of the package's version, and true checksums", async () => {
  assert.equal(await succeed(native, ["--version"]), `willjoin ${version}\n`);
  assert.doesNotMatch(await succeed("readelf", ["--dynamic", native]), /NEEDED/);
  const checked = await succeed("sha256sum", ["--check", "SHA256SUMS"], {
    cwd: inRepository("dist"),
  });
  assert.equal(checked.match(/: OK/g).length, 4);
});

test("it has no dependency, install script, native code or `any`", () => {
  const { dependencies, optionalDependencies, scripts } = project.require("willjoin/package.json");
  assert.deepEqual({ ...dependencies, ...optionalDependencies }, {});
  assert.deepEqual(
    Object.keys(scripts).filter((name) => /install|prepare/.test(name)),
    [],
  );
  for (const [name, contents] of Object.entries(
    readFolder(path.join(project.folder, "node_modules/willjoin")),
  )) {
    assert.match(name, /\.(js|ts|json|md|wasm)$|^LICENSE/);
    if (name.endsWith(".d.ts"))
      assert.doesNotMatch(String(contents).replace(/\/\*.*?\*\//gs, ""), /\bany\b/, name);
  }
});

test("publint and arethetypeswrong pass", async () => {
  await succeed(tool("publint"), ["run", tarball, "--strict"]);
  const attw = [tarball, "--no-definitely-typed", "--entrypoints"];
  await succeed(tool("attw"), [...attw, ".", "./pulumi", "./policy"]);
  await succeed(tool("attw"), [...attw, "./browser", "--profile", "esm-only"]);
});

test("TypeScript 3.8 and today's read the types", async () => {
  const source = `import { check, checkPath, Finding, Verdict, WilljoinError } from "willjoin";
    import { guard } from "willjoin/pulumi";
    guard({ failOn: "never" });
    const report = check({ "main.tf": "" }, { os: "al2023", vars: { a: [1] } });
    const findings: Finding[] = report.findings;
    const verdicts: Verdict[] = checkPath(".").node_groups.map((group) => group.verdict);
    const line: number | undefined = findings[0]?.location?.line;
    const code = (error: WilljoinError): string => error.code + report.toText({ color: true });\n`;
  write(project.folder, {
    "good.ts": source,
    "bad.ts": `${source}const wrong: number = findings[0].rule;`,
  });
  for (const compiler of ["typescript-3.8", "typescript"]) {
    const tsc = inRepository("npm/willjoin/node_modules", compiler, "bin/tsc");
    const flags = [
      tsc,
      "--strict",
      "--noEmit",
      "--target",
      "es2020",
      "--lib",
      "es2020",
      "--module",
      "commonjs",
    ];
    const compile = (file) => succeed(process.execPath, [...flags, file], { cwd: project.folder });
    await compile("good.ts");
    await assert.rejects(compile("bad.ts"), /TS2322/);
  }
  assert.ok(fs.existsSync(path.join(project.folder, "node_modules/willjoin/README.md")));
});
