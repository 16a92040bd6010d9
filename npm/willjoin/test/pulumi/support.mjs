import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

import { inRepository, install, run, write } from "../support.mjs";

export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
export const secret = (value) => ({
  "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
  value,
});

/** A user's project, with the tarball and the real Pulumi packages. */
export const project = install();
for (const name of ["@pulumi", "@grpc", "google-protobuf"]) {
  const link = path.join(project.folder, "node_modules", name);
  fs.symlinkSync(inRepository("npm/willjoin/node_modules", name), link);
}
fs.copyFileSync(new URL("mocks.cjs", import.meta.url), path.join(project.folder, "mocks.cjs"));

/** Gives the details of the events of one kind, or with no kind all events. */
export async function underMocks(file, source, mode = "update") {
  write(project.folder, { [file]: source });
  const options = { cwd: project.folder, timeout: 120_000 };
  const { status, stdout, stderr } = await run(
    process.execPath,
    ["mocks.cjs", file, mode],
    options,
  );
  if (status !== 0 && status !== 32) throw new Error(`${file} ended with ${status}: ${stderr}`);
  const events = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return (kind) =>
    kind ? events.filter(({ event }) => event === kind).map(({ detail }) => detail) : events;
}

export const urnOf = ({ type, name, parent }) =>
  `urn:pulumi:dev::demo::${parent ? `${parent.type}$` : ""}${type}::${name}`;

/** Starts policies/pulumi with Pulumi's own launcher, and speaks to it as the engine does. */
export async function startPack(context) {
  const cwd = path.join(project.folder, "pack");
  const filter = (file) => path.basename(file) !== "node_modules";
  fs.cpSync(inRepository("policies/pulumi"), cwd, { recursive: true, filter });
  const launcher = project.require.resolve("@pulumi/pulumi/cmd/run-policy-pack");
  const stdio = ["ignore", "pipe", "inherit"];
  const child = spawn(process.execPath, [launcher, "127.0.0.1:0", "."], { cwd, stdio });
  context.after(() => child.kill());
  const ended = once(child, "exit").then(([status]) => [`no port, but status ${status}`]);
  const [port] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);

  const messages = project.require("@pulumi/pulumi/proto/analyzer_pb");
  const { AnalyzerClient } = project.require("@pulumi/pulumi/proto/analyzer_grpc_pb");
  const { Struct } = project.require("google-protobuf/google/protobuf/struct_pb");
  const { Empty } = project.require("google-protobuf/google/protobuf/empty_pb");
  const { credentials } = project.require("@grpc/grpc-js");
  const client = new AnalyzerClient(`127.0.0.1:${Number(port)}`, credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  context.after(() => client.close());
  const call = async (method, request) =>
    (await promisify(client[method]).call(client, request)).toObject();

  function described(message, resource, properties) {
    const options = new messages.AnalyzerResourceOptions();
    options.setParent(resource.parent ? urnOf(resource.parent) : "");
    message.setType(resource.type).setName(resource.name).setUrn(urnOf(resource));
    return message.setProperties(Struct.fromJavaScript(properties)).setOptions(options);
  }
  function inStack(resource) {
    const message = described(
      new messages.AnalyzerResource(),
      resource,
      resource.outputs ?? resource.inputs ?? {},
    );
    const uses = Object.entries(resource.uses ?? {});
    for (const [key, other] of uses) {
      const urns = new messages.AnalyzerPropertyDependencies().setUrnsList([urnOf(other)]);
      message.getPropertydependenciesMap().set(key, urns);
    }
    const all = [...uses.map(([, other]) => other), ...(resource.dependsOn ?? [])];
    return message
      .setDependenciesList(all.map(urnOf))
      .setParent(resource.parent ? urnOf(resource.parent) : "");
  }
  const violations = async (method, request) =>
    (await call(method, request)).diagnosticsList.map(
      ({ policyname, enforcementlevel, message, urn }) => ({
        policy: policyname,
        level: ["advisory", "mandatory"][enforcementlevel],
        rule: /willjoin\[(.+?)\]/.exec(message)?.[1],
        message,
        urn,
      }),
    );
  return {
    info: () => call("getAnalyzerInfo", new Empty()),
    analyze: (resource) =>
      violations(
        "analyze",
        described(new messages.AnalyzeRequest(), resource, resource.inputs ?? {}),
      ),
    analyzeStack: (resources) =>
      violations(
        "analyzeStack",
        new messages.AnalyzeStackRequest().setResourcesList(resources.map(inStack)),
      ),
    configure(policy, level, properties) {
      const config = new messages.PolicyConfig().setEnforcementlevel(
        messages.EnforcementLevel[level],
      );
      const request = new messages.ConfigureAnalyzerRequest();
      request
        .getPolicyconfigMap()
        .set(policy, config.setProperties(Struct.fromJavaScript(properties)));
      return call("configure", request);
    },
  };
}
