// Compares the model of terraform-aws-modules/eks with the source of each release that is given.

import { readFileSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";

import { Random, Tally, copyModule, releaseFolders, willjoin, writeFiles } from "../common.mjs";
import { TEMPLATES, randomCalls, toHcl } from "./calls.mjs";

const REGISTRY_SOURCE = "terraform-aws-modules/eks/aws";
const LOCAL_CALL = /^module "([^"]+)" \{\n(?:(?!^\})[^])*?^ {2}source += "(\.[^"]*)"/gm;

/** What the model need not repeat: comments, and the PowerShell around the bootstrap's arguments. */
const BOILERPLATE = /(^# |^\$LastError|\[string\]\$EKS).*\n|& .*?(?= -EKSClusterName)| [3-6]>&1/gm;

const tally = new Tally();
for (const folder of releaseFolders) {
  const projects = writeProjects(folder);
  const model = outcomes(projects.model);
  const installed = outcomes(projects.installed);
  const vendored = outcomes(projects.vendored);
  for (const address of new Set([...model.keys(), ...installed.keys(), ...vendored.keys()])) {
    const [ofModel, ...ofSource] = [model, installed, vendored].map((it) => it.get(address));
    if (ofSource.every((it) => it?.userData === ofModel?.userData && it?.kind === ofModel?.kind)) {
      tally.agree(`groups ${ofModel.kind}`);
    } else {
      const details = { model: ofModel, installed: ofSource[0], vendored: ofSource[1] };
      tally.differ(`${projects.model} ${address}`, details);
    }
  }
}
process.exitCode = tally.finish(`terraform-aws-modules/eks, ${releaseFolders.length} releases`);

/**
 * Writes the same calls three times. With the module installed, the model still has a say, and
 * its refusal of a group stands. A vendored copy is not recognised, so there the source alone speaks.
 */
function writeProjects(folder) {
  const version = basename(folder);
  const source = join(folder, "source");
  const calls = randomCalls(new Random(version), version, source);
  const registrySource = (subfolder) => REGISTRY_SOURCE + (subfolder && `//${subfolder}`);
  const fromRegistry = toHcl(calls, (it) => ({ source: registrySource(it), version }));
  const fromFolder = toHcl(calls, (it) => ({ source: `./${join("vendor", it)}` }));

  const projects = {};
  const mainFiles = { model: fromRegistry, installed: fromRegistry, vendored: fromFolder };
  for (const [name, main] of Object.entries(mainFiles)) {
    projects[name] = join(folder, name);
    rmSync(projects[name], { recursive: true, force: true });
    writeFiles(projects[name], { "main.tf": main, ".git/HEAD": "", ...TEMPLATES });
  }
  copyModule(source, join(projects.vendored, "vendor"));

  const Modules = [{ Key: "", Source: "", Dir: "." }];
  for (const { name, subfolder } of calls) {
    const home = join(".terraform/modules", name);
    copyModule(source, join(projects.installed, home));
    const Source = `registry.terraform.io/${registrySource(subfolder)}`;
    const entry = { Key: name, Source, Version: version, Dir: join(home, subfolder) };
    Modules.push(entry, ...localCalls(projects.installed, entry));
  }
  writeFiles(projects.installed, {
    ".terraform/modules/modules.json": JSON.stringify({ Modules }),
  });
  return projects;
}

/** The entries that `terraform init` writes for the local modules below an entry. */
function* localCalls(project, parent) {
  const folder = join(project, parent.Dir);
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".tf"))) {
    for (const [, name, Source] of readFileSync(join(folder, file), "utf8").matchAll(LOCAL_CALL)) {
      const entry = { Key: `${parent.Key}.${name}`, Source, Dir: join(parent.Dir, Source) };
      yield entry;
      yield* localCalls(project, entry);
    }
  }
}

function outcomes(project) {
  const groups = willjoin("render", project).node_groups.filter((it) => it.project === ".");
  return new Map(groups.map((group) => [group.address, outcome(group)]));
}

function outcome({ state, reason, user_data }) {
  if (state === "none") return { kind: "have no user data" };
  if (state === "unknown") return { kind: "cannot be rendered", reason };
  const userData = user_data.replace(BOILERPLATE, "").replace(/«[^»]*»/g, nameHole);
  return { kind: "have the same user data", userData };
}

/** The model names a hole for the module's output, and the source for the resource behind it. */
function nameHole(hole) {
  const subject = /endpoint|certificate|cidr/.exec(hole);
  return subject ? `«${subject[0]}»` : hole;
}
