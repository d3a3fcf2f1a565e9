// The files that a visitor picks or drops, as a Map of Blobs by path.

const MAX_FILES = 2000; // from a dropped folder

export const byName = (files) => new Map([...files].map((file) => [file.name, file]));

/** Call it while the drop is being handled. It may give a promise. */
export function droppedFiles({ files, items }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean);
  return entries.some((entry) => entry.isDirectory) ? withFolders(entries) : byName(files);
}

async function withFolders(entries) {
  const files = new Map();
  for (const entry of entries) {
    if (entries.length > MAX_FILES) throw new Error("That folder holds too many files. Drop a smaller one.");
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile) files.set(entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle)));
    else entries.push(...(await entriesOf(entry.createReader())));
  }
  if (!files.size) throw new Error("That folder is empty.");
  return files;
}

async function entriesOf(reader) {
  const batch = await new Promise((...settle) => reader.readEntries(...settle));
  return batch.length ? [...batch, ...(await entriesOf(reader))] : [];
}
