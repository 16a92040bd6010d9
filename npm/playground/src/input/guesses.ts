// Where the pickers start. The page shows each guess, and the user's choice wins.

import type { Setting, Settings } from "../workspace/workspace";
import { isBase64 } from "./detect";

export const LAST_AL2_VERSION = "20.37.2";

export const MODULE_VERSIONS = [
  "21.19.0",
  LAST_AL2_VERSION,
  "20.8.5",
  "19.21.0",
  "18.31.2",
  "17.24.0",
  "16.0.0",
  "15.2.0",
] as const;
export const PULUMI_EKS_VERSIONS = ["4.3.0", "3.9.1", "2.8.1", "1.0.4", "0.42.7"] as const;

function moduleVersion(text: string): string {
  if (
    /\b(pre_userdata|additional_userdata|userdata_template_file|kubelet_extra_args|asg_\w+|desired_capacity|worker_groups\w*|node_groups)\s*=/.test(
      text,
    )
  ) {
    return "17.24.0";
  }
  // From v21 the default OS is AL2023, which reads none of these.
  const isForAl2 = /_bootstrap_user_data|bootstrap_extra_args|_group_defaults|\bplatform\s*=/.test(
    text,
  );
  return isForAl2 ? LAST_AL2_VERSION : MODULE_VERSIONS[0];
}

function os(text: string): string {
  if (/<powershell>|Start-EKSBootstrap/i.test(text)) return "windows";
  if (/^\s*\[settings/m.test(text)) return "bottlerocket";
  return /node\.eks\.aws|nodeadm|\bdnf\b/.test(text) ? "al2023" : "al2";
}

function groupKind(text: string): string {
  if (/\basg_\w+\s*=|\binstance_type\s*=/.test(text)) return "self-managed";
  const bootstraps =
    /^\s*(sudo )?\S*\/bootstrap\.sh |apiServerEndpoint|api-server"?\s*=|Start-EKSBootstrap/m.test(
      text,
    );
  return bootstraps ? "managed-own-image" : "managed";
}

/** Gives each setting for one file, and remembers which were asked for: those get a picker. */
export class Choices {
  readonly used: Settings = {};

  constructor(
    private readonly picked: Settings,
    private readonly text: string,
  ) {}

  get(setting: Setting, guess?: string): string {
    return (this.used[setting] = this.picked[setting] ?? guess ?? GUESSES[setting](this.text));
  }
}

const GUESSES: Record<Setting, (text: string) => string> = {
  moduleVersion,
  os,
  groupKind,
  pulumiEksVersion: () => PULUMI_EKS_VERSIONS[0],
  kubernetesVersion: () => "unknown",
  givenTo: () => "launch-template",
};

/** The text that guesses rest on: base64 says nothing until it is decoded. */
export async function legible(text: string): Promise<string> {
  if (!isBase64(text)) return text;
  try {
    const bytes = new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);
    if (!text.trimStart().startsWith("H4sI")) return await bytes.text();
    const reader = bytes.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
    // The first chunk is enough for a guess, and a bomb stays small.
    const { value } = await reader.read();
    await reader.cancel();
    return new TextDecoder().decode(value);
  } catch {
    return text;
  }
}
