// Compares what the models say of paths and roles with the source of each release that is given.
// A release's folder is in `vpc-module` or in `eks-module`.

import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { Random, Tally, copyModule, releaseFolders, willjoin, writeFiles } from "../common.mjs";
import { randomProject } from "./projects.mjs";

const PROJECTS_PER_RELEASE = 12;
/** The release of the module that is not being compared. */
const OTHER = { vpc: "5.21.0", eks: "20.37.0" };
/** The rules that rest on what these models emit. */
const RULES = /^(no-route|no-public|security-group|acl-|cluster-endpoint|vpc-dns|node-role)/;

const tally = new Tally();
for (const folder of releaseFolders) {
  const homes = writeProjects(folder);
  const [model, source] = [outcomes(homes.model), outcomes(homes.vendored)];
  for (const key of new Set([...model.states.keys(), ...source.states.keys()])) {
    // A hop that the source leaves unknown may hide a finding of that project.
    const [project] = key.split(" ");
    const doubt = source.doubtful.has(project) ? "unknown" : undefined;
    const [ofModel, ofSource] = [model.states.get(key), source.states.get(key) ?? doubt];
    if (ofModel === ofSource) {
      tally.agree(`are ${ofModel} in both`);
    } else if (ofModel === "unknown" || ofSource === "unknown") {
      tally.agree(`are unknown in ${ofModel === "unknown" ? "the model" : "the source"} alone`);
    } else {
      tally.differ(`${homes.model} ${key}`, { model: ofModel, source: ofSource });
    }
  }
}
process.exitCode = tally.finish(`Paths and roles, ${releaseFolders.length} releases`);

/** Writes each project twice. A vendored copy is not recognised, so there the source alone speaks. */
function writeProjects(folder) {
  const [name] = basename(dirname(folder)).split("-");
  const version = basename(folder);
  const homes = { model: join(folder, "paths-model"), vendored: join(folder, "paths-vendored") };
  for (const home of Object.values(homes)) {
    rmSync(home, { recursive: true, force: true });
    writeFiles(home, { ".git/HEAD": "" });
  }
  copyModule(join(folder, "source"), join(homes.vendored, ".vendor"));
  for (let number = 0; number < PROJECTS_PER_RELEASE; number++) {
    const random = new Random(`${name} ${version} ${number}`);
    const project = randomProject(random, { ...OTHER, [name]: version });
    const path = `${number}/main.tf.json`;
    writeFiles(homes.model, { [path]: JSON.stringify(project, null, 2) });
    for (const call of Object.values(project.module)) {
      const [registry, subfolder = ""] = call.source.split("//");
      if (registry !== `terraform-aws-modules/${name}/aws`) continue;
      call.source = join("../.vendor", subfolder);
      delete call.version;
    }
    writeFiles(homes.vendored, { [path]: JSON.stringify(project, null, 2) });
  }
  return homes;
}

/** The state of each path, and of each rule that fires or is left unchecked, by project. */
function outcomes(home) {
  const states = new Map();
  const doubtful = new Set();
  for (const { project, paths } of willjoin("render", home).node_groups) {
    for (const { subnet, destination, hops } of paths) {
      const has = (state) => hops.some((hop) => hop.state === state);
      if (has("unknown")) doubtful.add(project);
      states.set(
        `${project} ${subnet} to ${destination}`,
        ["blocked", "unknown"].find(has) ?? "open",
      );
    }
  }
  const { unchecked, findings } = willjoin("check", home);
  for (const { location, reason } of unchecked) {
    const [project] = location?.path.split("/") ?? [];
    const [, rule = ""] = /^`(.*?)` was not checked/.exec(reason) ?? [];
    if (RULES.test(rule)) states.set(`${project} ${rule}`, "unknown");
  }
  for (const { project, rule } of findings) {
    if (RULES.test(rule)) states.set(`${project} ${rule}`, "found");
  }
  return { states, doubtful };
}
