import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage } from "@codemirror/language";
import { powerShell } from "@codemirror/legacy-modes/mode/powershell";
import { python } from "@codemirror/legacy-modes/mode/python";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { hcl } from "codemirror-lang-hcl";
import type { PastedFile } from "willjoin/browser";

const HCL = hcl();
const TYPESCRIPT = javascript({ typescript: true });
// A plan is a single line.
const JSON_DATA = [json(), EditorView.lineWrapping];
const YAML = yaml();
const SHELL = StreamLanguage.define(shell);
const PYTHON = StreamLanguage.define(python);
const TOML = StreamLanguage.define(toml);
const POWERSHELL = StreamLanguage.define(powerShell);
const PLAIN = EditorView.lineWrapping;

const BY_NAME: readonly (readonly [RegExp, Extension])[] = [
  [/\.(tf|tofu|tfvars|hcl)$/, HCL],
  [/\.[cm]?[jt]s$/, TYPESCRIPT],
  [/\.py$/, PYTHON],
  [/\.json$/, JSON_DATA],
  [/\.ya?ml(\.\w+)?$/, YAML],
  [/\.toml(\.\w+)?$/, TOML],
  [/\.ps1(\.\w+)?$/, POWERSHELL],
  [/\.(sh|tpl|tftpl|tmpl)$/, SHELL],
];

export function languageOf(path: string, text: string, reading: PastedFile | undefined): Extension {
  switch (reading?.kind) {
    case "terraform":
    case "entry":
      return path.endsWith(".tf.json") ? JSON_DATA : HCL;
    case "pulumi":
      return /\bnew \w|@pulumi\//.test(text) ? TYPESCRIPT : PYTHON;
    case "plan":
      return JSON_DATA;
    case "manifest":
      return YAML;
    case "error":
      return PLAIN;
    case "user-data":
      if (reading.blocks[0]?.decoded_path) return PLAIN;
      if (text.includes("<powershell>")) return POWERSHELL;
      return /^\[?settings[.\]]/m.test(text) ? TOML : SHELL;
    default:
      return BY_NAME.find(([name]) => name.test(path))?.[1] ?? PLAIN;
  }
}
