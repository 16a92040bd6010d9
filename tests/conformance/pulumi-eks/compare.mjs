// Compares the model of @pulumi/eks with the components of the release that is given.

import { rmSync } from "node:fs";
import { basename, join } from "node:path";

import { Random, Tally, options, releaseFolders, willjoin, writeFiles } from "../common.mjs";
import { randomProgram } from "./programs.mjs";
import { CLOUD, loadComponents } from "./real.mjs";

const REFUSAL = "rejected-eks-option";

const [folder] = releaseFolders;
const version = basename(folder);
const projects = join(folder, "projects");
const programs = writeProjects();
const { findings } = willjoin("check", projects);
const { node_groups: groups } = willjoin("render", projects);
const runReal = loadComponents(folder);

const tally = new Tally();
for (const [project, program] of programs) {
  const place = join(projects, project);
  const real = await runReal(program);
  const refusals = findings.filter((it) => it.project === project && it.rule === REFUSAL);
  // A TypeError is no refusal. It most likely means that a mock lacks a field.
  const crashed = real.errors.some((error) => error instanceof TypeError);
  if (crashed || real.errors.length > 0 !== refusals.length > 0) {
    const model = refusals.map((it) => it.message);
    tally.differ(place, { model, real: real.errors.map(describe) });
  } else if (refusals.length > 0) {
    tally.agree("pairs are refused by both");
  } else {
    tally.agree("pairs are taken by both");
    compareUserData(
      place,
      groups.filter((it) => it.project === project),
      real.userData,
    );
  }
}
// The previews that threw have left promises open, which the SDK would report as leaks.
process.removeAllListeners("exit");
process.exitCode = tally.finish(`@pulumi/eks ${version}, ${programs.size} pairs`);

function writeProjects() {
  rmSync(projects, { recursive: true, force: true });
  writeFiles(projects, { ".git/HEAD": "" });
  const programs = new Map();
  for (let index = 0; index < Number(options.pairs); index++) {
    const project = `pair${index}`;
    programs.set(project, randomProgram(new Random(`${version} ${project}`), version));
    writeFiles(join(projects, project), {
      "Pulumi.yaml": "name: project\nruntime: nodejs\n",
      "package.json": JSON.stringify({ dependencies: { "@pulumi/eks": version } }),
      "index.js": programs.get(project),
    });
  }
  return programs;
}

function describe(error) {
  if (error instanceof TypeError) return error.stack;
  return error.errors?.map((it) => it.reason).join("; ") ?? error.reason ?? error.message;
}

function compareUserData(place, modelled, real) {
  const model = new Map(modelled.map((group) => [group.name, group.user_data]));
  for (const name of new Set([...model.keys(), ...real.keys()])) {
    const texts = { model: normalise(model.get(name)), real: normalise(real.get(name)) };
    if (texts.model !== texts.real) tally.differ(`${place} ${name}`, texts);
    else if (texts.real) tally.agree("groups have the same user data");
    else tally.agree("groups get no user data from the component");
  }
}

/** Fills the holes, and drops what may differ: TOML's layout, YAML's quotes, a random marker. */
function normalise(userData) {
  const text = (userData ?? "").replace(/«([^»]*)»/g, (hole, name) => CLOUD[name] ?? hole);
  const isToml = /^\s*\[settings/m.test(text);
  if (isToml) return text.replace(/^\s+/gm, "");
  return text
    .replace(/[\w-]+-user-data$/gm, "MARKER")
    .replace(/^( +(?:-|\w+:) )(["'])(.*)\2$/gm, "$1$3");
}
