import { counted } from "../words";
import { Intake } from "./intake";
import { notice } from "./notice";
import { addFiles, holdsOwnText, replaceWorkspace } from "./store";

/** Loose files join the user's own. A folder is a project of its own, and replaces them. */
function open({ files, remarks }: Intake): void {
  const details = [...remarks];
  if (files.length === 0) {
    notice.value = {
      text: "No file was opened, and your text is unchanged.",
      isProblem: true,
      details,
    };
    return;
  }
  const sorted = files.toSorted((one, other) => one.path.localeCompare(other.path, "en"));
  if (holdsOwnText.value && files.every(({ path }) => !path.includes("/"))) {
    addFiles(sorted);
  } else {
    replaceWorkspace({ files: sorted, settings: {} });
  }
  notice.value = { text: `Opened ${counted(files.length, "file")}.`, details };
}

export async function openChosen(files: readonly File[]): Promise<void> {
  const intake = new Intake();
  for (const file of files)
    await intake.addFile(file.webkitRelativePath || file.name, async () => file);
  open(intake);
}

export async function openDropped(transfer: DataTransfer): Promise<void> {
  // The transfer is emptied at the first `await`.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return openChosen([...transfer.files]);
  const intake = new Intake();
  for (const entry of entries) await intake.addEntry(entry);
  open(intake);
}
