// Runs a program on the real SDK under mocks, as `node mocks.cjs PROGRAM [preview]`, and prints what happens as JSON lines.

const path = require("node:path");

const pulumi = require("@pulumi/pulumi");

const [program, mode] = process.argv.slice(2);
const isPreview = mode === "preview";
const byName = (_, value) => (pulumi.Resource.isInstance(value) ? value["__name"] : value);
const tell = (event, detail) =>
  process.stdout.write(`${JSON.stringify({ event, detail }, byName)}\n`);

function fail(event, error) {
  tell(event, error.message);
  // As Pulumi's own launcher does. Otherwise the SDK complains of the promises that are left.
  process.exitCode = 32;
}

// With no engine, Pulumi's log goes to the console.
console.error = (line) => tell("error", line);
console.warn = (line) => tell("warning", line);
process.on("unhandledRejection", (error) => fail("rejected", error));

if (program.endsWith(".ts")) {
  const compilerOptions = { strict: true, target: "es2020", module: "commonjs" };
  require("@pulumi/pulumi/vendor/ts-node@7.0.1").register({ transpileOnly: true, compilerOptions });
}

function newResource({ type, name, inputs }) {
  tell("registered", { type, name, inputs });
  const made = { arn: `arn:${name}`, endpoint: "https://demo.example.com" };
  return isPreview
    ? { id: "", state: inputs }
    : { id: `id-${name}`, state: { ...made, ...inputs } };
}

pulumi.runtime
  .setMocks({ newResource, call: () => ({ id: "ami-1" }) }, "demo", "dev", isPreview)
  .then(() => pulumi.runtime.runInPulumiStack(async () => void require(path.resolve(program))))
  .catch((error) => fail("thrown", error));
