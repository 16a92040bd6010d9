// Turns the files in the editor into calls of the core, which tells files apart by their names.

import type { Options } from "willjoin/browser";

import { nameOf } from "../workspace/paths";
import type { Kind, Settings, SourceFile, Workspace } from "../workspace/workspace";
import { classify, SCRIPT_NAME, TERRAFORM_NAME, YAML_NAME } from "./classify";
import { isBase64 } from "./detect";
import { dedented, type Excerpt, unfenced } from "./excerpt";
import { Choices, legible } from "./guesses";
import { withoutLeftovers } from "./hcl";
import { callWithScript, wrapEntry } from "./module-call";
import { placeProgram, PROJECT_FILE } from "./pulumi";
import { Request } from "./request";

/** What a file was taken for. */
export interface Reading {
  readonly kind: Kind;
  /** The kind without the user's override. */
  readonly detected: Kind;
  /** The settings that played a part, with their values. */
  readonly settings: Settings;
  readonly isEncoded: boolean;
  readonly isDedented: boolean;
}

interface Prepared {
  readonly requests: Request[];
  readonly errorTexts: string[];
  /** By file id. */
  readonly readings: Map<number, Reading>;
}

/** Each gets a call of its own, since the options of a call hold for all of its user data. */
function userDataRequest({ path }: SourceFile, excerpt: Excerpt, choices: Choices): Request {
  const request = new Request();
  const corePath = `${path}.user-data`;
  const placement = { path, excerpt, linesAdded: 0, isEncoded: isBase64(excerpt.text) };
  request.files.set(corePath, excerpt.text);
  request.placements.set(corePath, placement);
  if (!placement.isEncoded && choices.get("givenTo") === "module") {
    request.supply(
      `${path}.call.tf`,
      callWithScript("pasted", nameOf(corePath), choices),
      placement,
    );
    return request;
  }
  request.options.paths = [corePath];
  request.options.os = choices.get("os") as Options["os"];
  request.options.kind = choices.get("groupKind") as Options["kind"];
  const kubernetes = choices.get("kubernetesVersion");
  if (kubernetes !== "unknown") request.options.kubernetesVersion = kubernetes;
  return request;
}

function placeInProject(
  request: Request,
  file: SourceFile,
  kind: Kind,
  excerpt: Excerpt,
  choices: Choices,
): void {
  const { path } = file;
  if (kind === "terraform") {
    request.place(TERRAFORM_NAME.test(path) ? path : `${path}.tf`, path, excerpt);
  } else if (kind === "entry") {
    const text = withoutLeftovers(excerpt.text);
    const others = [...request.files.keys()].filter((name) => name.endsWith(".entry.tf")).length;
    const wrapper = wrapEntry(others === 0 ? "pasted" : `pasted_${others + 1}`, text, choices);
    request.place(`${path}.entry.tf`, path, { ...excerpt, text }, wrapper);
  } else if (kind === "manifest") {
    request.place(YAML_NAME.test(path) ? path : `${path}.yaml`, path, excerpt);
  } else {
    request.place(`${path}.output`, path, excerpt);
    request.options.paths.push(`${path}.output`);
  }
}

export async function prepare({ files, settings }: Workspace): Promise<Prepared> {
  const project = new Request();
  const prepared: Prepared = { requests: [project], errorTexts: [], readings: new Map() };
  const detectedKinds = classify(files);
  const kindOf = (file: SourceFile): Kind => file.kind ?? detectedKinds.get(file) ?? "support";
  // A program needs to know the project's other files, and an index is where a project starts.
  const rank = (file: SourceFile): number =>
    kindOf(file) !== "pulumi" ? 0 : nameOf(file.path).startsWith("index.") ? 1 : 2;

  for (const file of files.toSorted((one, other) => rank(one) - rank(other))) {
    const kind = kindOf(file);
    const whole = unfenced(file.text);
    const excerpt = kind === "user-data" ? dedented(whole) : whole;
    const choices = new Choices(
      settings,
      kind === "user-data" ? await legible(excerpt.text) : excerpt.text,
    );
    if (kind === "support") {
      if (!TERRAFORM_NAME.test(file.path)) project.files.set(file.path, file.text);
    } else if (file.text.trim() === "") project.files.set(file.path, file.text);
    else if (kind === "error") prepared.errorTexts.push(file.text);
    else if (kind === "user-data") prepared.requests.push(userDataRequest(file, excerpt, choices));
    else if (kind === "pulumi") placeProgram(project, file, files, excerpt, choices);
    else placeInProject(project, file, kind, excerpt, choices);
    prepared.readings.set(file.id, {
      kind,
      detected: detectedKinds.get(file) ?? kind,
      settings: choices.used,
      isEncoded: kind === "user-data" && isBase64(excerpt.text),
      isDedented: excerpt.indent > 0,
    });
  }

  // Once something else is pasted over a program, its project file stands for nothing.
  const paths = [...project.files.keys()];
  if (!paths.some((path) => SCRIPT_NAME.test(path) || /\.(py|go|cs)$/.test(path))) {
    for (const path of paths.filter((name) => PROJECT_FILE.test(name))) project.files.delete(path);
  }
  if (project.files.size === 0) prepared.requests.shift();
  return prepared;
}
