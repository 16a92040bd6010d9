import type { VNode } from "preact";

import { analysis } from "../checker/checker";
import { convertToLf, replaceText } from "../editor/editor";
import { MODULE_VERSIONS, PULUMI_EKS_VERSIONS } from "../input/guesses";
import type { Reading } from "../input/prepare";
import { activeFile, pick, updateFile, workspace } from "../workspace/store";
import { KINDS, type Setting } from "../workspace/workspace";
import { FILE_KINDS, SYSTEMS } from "./vocabulary";

type Choices = Record<string, string>;

const named = (values: readonly string[]): Choices =>
  Object.fromEntries(values.map((value) => [value, value]));

const KUBERNETES_VERSIONS = Array.from({ length: 16 }, (_, index) => `1.${35 - index}`);

const PICKERS: Record<Setting, { label: string; choices: Choices }> = {
  givenTo: {
    label: "Given to",
    choices: {
      "launch-template": "Launch template, as it is",
      module: "EKS module, before its bootstrap",
    },
  },
  moduleVersion: { label: "Module version", choices: named(MODULE_VERSIONS) },
  pulumiEksVersion: { label: "@pulumi/eks", choices: named(PULUMI_EKS_VERSIONS) },
  groupKind: {
    label: "Group",
    choices: {
      managed: "Managed",
      "managed-own-image": "Managed, own AMI",
      "self-managed": "Self-managed",
    },
  },
  os: { label: "OS", choices: SYSTEMS },
  kubernetesVersion: {
    label: "Kubernetes",
    choices: { unknown: "Not stated", ...named(KUBERNETES_VERSIONS) },
  },
};

interface PickerProps {
  readonly label: string;
  readonly choices: Choices;
  readonly value: string;
  readonly onPick: (value: string) => void;
}

function Picker({ label, choices, value, onPick }: PickerProps): VNode {
  // A link may hold a version that the list does not.
  const all = value in choices ? choices : { ...choices, [value]: value };
  return (
    <label class="picker">
      {label}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onPick(event.currentTarget.value)}
      >
        {Object.entries(all).map(([choice, title]) => (
          <option key={choice} value={choice}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

function SettingPicker({ setting, reading }: { setting: Setting; reading: Reading }): VNode | null {
  const used = reading.settings[setting];
  if (used === undefined) return null;
  const value = workspace.value.settings[setting] ?? used;
  const props = { ...PICKERS[setting], value };
  if (setting === "groupKind" && reading.kind === "entry") {
    // An entry says itself whether it has an AMI.
    props.choices = { managed: "Managed", "self-managed": "Self-managed" };
    props.value = value === "self-managed" ? value : "managed";
  }
  return <Picker {...props} onPick={(picked) => pick(setting, picked)} />;
}

export function Pickers(): VNode {
  const file = activeFile.value;
  const reading = analysis.value?.readings.get(file.id);
  const detected =
    reading && file.text.trim() !== ""
      ? `${FILE_KINDS[reading.detected]} (detected)`
      : "Whatever is pasted";
  const ownGroup = analysis.value?.groups.find(
    ({ summary }) => summary.location?.path === file.path,
  );
  const decoded = reading?.isEncoded && ownGroup?.rendered?.user_data;
  return (
    <div class="pickers">
      <Picker
        label="Read as"
        choices={{ "": detected, ...FILE_KINDS }}
        value={file.kind ?? ""}
        onPick={(picked) => updateFile(file.id, { kind: KINDS.find((kind) => kind === picked) })}
      />
      {reading &&
        (Object.keys(PICKERS) as Setting[]).map((setting) => (
          <SettingPicker key={setting} setting={setting} reading={reading} />
        ))}
      {reading?.isDedented && <span>The indent that all lines share is ignored.</span>}
      {decoded && (
        <button class="button" onClick={() => replaceText(file, decoded)}>
          Decode the base64
        </button>
      )}
      {file.text.includes("\r\n") && (
        <button class="button" onClick={() => convertToLf(file)}>
          Convert CRLF to LF
        </button>
      )}
    </div>
  );
}
