// Stands in for Pulumi's language host for Node, which conda-forge lacks.
// It only starts the SDK's real launcher, which runs the program and speaks to the engine itself.

const { spawn } = require("node:child_process");

const grpc = require("@grpc/grpc-js");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const { GetRequiredPluginsResponse, RunResponse } = require("@pulumi/pulumi/proto/language_pb");
const { PluginInfo } = require("@pulumi/pulumi/proto/plugin_pb");

const engine = process.argv.at(-1);

function run({ request }, answer) {
  const folder = request.getPwd();
  const args = [
    require.resolve("@pulumi/pulumi/cmd/run", { paths: [folder] }),
    `--monitor=${request.getMonitorAddress()}`,
    `--engine=${engine}`,
    `--project=${request.getProject()}`,
    `--stack=${request.getStack()}`,
    `--pwd=${folder}`,
    ...(request.getDryrun() ? ["--dry-run"] : []),
    ".",
  ];
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_NODEJS_TYPESCRIPT: "true",
    // Checking the types of @pulumi/aws would take longer than all the rest.
    PULUMI_NODEJS_TRANSPILE_ONLY: "true",
  };
  spawn(process.execPath, args, { env, stdio: "inherit" }).on("exit", (status) => {
    const error = status === 0 ? "" : `the program ended with status ${status}`;
    answer(null, new RunResponse().setError(error));
  });
}

const server = new grpc.Server();
server.addService(LanguageRuntimeService, {
  run,
  getPluginInfo: (_, answer) => answer(null, new PluginInfo()),
  getRequiredPlugins: (_, answer) => answer(null, new GetRequiredPluginsResponse()),
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  // The engine reads the port from the first line.
  process.stdout.write(`${port}\n`);
});
