import type { Kind } from "../workspace/workspace";
import { unfenced } from "./excerpt";
import { masked } from "./hcl";

const USER_DATA_START =
  /^(#!(?!.*\b(ts-)?node\b)|#cloud-(config|boothook)|MIME-Version:|Content-Type:|<(powershell|script)>)/i;
const ERROR_START =
  /^([╷│]|(error|warning|diagnostics)\b(?![ \t]*=)|\[ *\d+\.\d+\]|\w{3} +\d+ \d\d:\d\d|\d{4}-\d\d-\d\d|Cloud-init v)/i;
const PLAN_KEY =
  /"(format_version|terraform_version|planned_values|resource_changes|steps|deployment)"\s*:/;
const TERRAFORM_BLOCK =
  /^[ \t]*((resource|data|module|variable|output|provider)([ \t]+"?[\w-]+"?){1,2}|locals|terraform)[ \t]*\{/m;
const PULUMI_CODE = /(from|require\(|import)\s*["']@pulumi\/|\bnew (aws|eks)\.[\w.]+\(/;
const MANIFEST_KIND = /\bkind"?:[ \t]*["']?(EC2NodeClass|ClusterConfig)\b/;
const NODE_SETTINGS = /^[ \t]*(kind:[ \t]*NodeConfig\b|\[settings[.\]])/m;
const ENTRY_START =
  /^\s*(\{|"?[\w-]+"?[ \t]*([=:][ \t]*\{|=[ \t]*\[)|"?[\w-]+"?[ \t]+=\s|[a-z]+_\w+=["~tf])/;
const SHELL_START =
  /^\s*(\w+=(?!=)|\/[\w/.-]+( |$)|(sudo|set|export|echo|cat|yum|dnf|apt-get|systemctl|sysctl|mount|mkdir|curl|wget|sed|chmod|modprobe|iptables|nodeadm|aws|rm|cp|if|for) )/;

/** Whether the text is base64 of other text, or of gzip. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/^[ \t]+|[ \t\r]*\n|[ \t]+$/gm, "");
  if (joined.length < 16 || joined.length % 4 !== 0 || /[^\w+/=]/.test(joined)) return false;
  if (!/^[A-Za-z\d+/]{16}/.test(joined)) return false;
  return joined.startsWith("H4sI") || /^(ï»¿)?[\s -~]+$/.test(atob(joined.slice(0, 16)));
}

function kindOfJson(text: string): Kind | null {
  if (PLAN_KEY.test(text)) return "plan";
  return MANIFEST_KIND.test(text) ? "manifest" : null;
}

/** What the content alone says, if anything. Code that holds other code is tested first. */
export function detect(content: string): Kind | null {
  const text = unfenced(content).text.trimStart();
  if (USER_DATA_START.test(text)) return "user-data";
  if (ERROR_START.test(text)) return "error";
  if (/^\{\s*"[^"]*"\s*:/.test(text)) return kindOfJson(text);
  const code = masked(text);
  if (TERRAFORM_BLOCK.test(code)) return "terraform";
  if (PULUMI_CODE.test(text)) return "pulumi";
  if (isBase64(text)) return "user-data";
  if (ENTRY_START.test(code) && !NODE_SETTINGS.test(code)) return "entry";
  if (MANIFEST_KIND.test(text)) return "manifest";
  return NODE_SETTINGS.test(text) || SHELL_START.test(code) ? "user-data" : null;
}
