/** Packs the chosen folder as a tar archive for the kernel, which decides which files to include. */

import { packTar } from "modern-tar";
import type { FolderContents, FolderSelection, Selection } from "../../api/generated/kernel";
import { type Fields, send } from "../../api/http";

const MAX_MIB = 512;

export interface Folder {
  files: Map<string, File>;
  selection: Selection;
}

/** Ignore rules for files under git-crypt and the like: they are plain on disk, and a browser cannot encrypt them. */
function encryptedBy(attributes: string): string {
  return attributes
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter((words) => words.some((word) => /^filter=.*crypt/.test(word)))
    .map(([pattern]) => pattern)
    .join("\n");
}

/** Only the files' names and the ignore rules leave the browser for this. */
export async function readFolder(chosen: File[], include: string[]): Promise<Folder> {
  const all = new Map(chosen.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]));
  const excluded = all.get(".git/info/exclude");
  const lists = excluded ? [{ folder: "", text: await excluded.text() }] : [];
  const encrypted = [];
  const names = new Map<string, string[]>();
  for (const [path, file] of all) {
    const folder = path.slice(0, -file.name.length);
    (names.get(folder) ?? names.set(folder, []).get(folder)!).push(file.name);
    if (file.name === ".gitignore") lists.push({ folder, text: await file.text() });
    if (file.name === ".gitattributes") encrypted.push({ folder, text: encryptedBy(await file.text()) });
  }
  const contents: Fields<FolderContents> = {
    names: Object.fromEntries(names),
    ignore_files: [...lists, ...encrypted],
    include,
  };
  const { paths, selection } = await send<FolderSelection>("POST", "/select-files", contents);
  const files = new Map(paths.map((path) => [path, all.get(path)!]));
  const mib = [...files.values()].reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
  if (!files.size) throw new Error("That folder has no files to send.");
  if (mib > MAX_MIB) throw new Error(`That folder holds ${Math.ceil(mib)} MiB, and the limit is ${MAX_MIB}.`);
  return { files, selection };
}

export async function pack(folder: Folder): Promise<Blob> {
  const entries = [];
  for (const [name, file] of folder.files) {
    const isScript = (await file.slice(0, 2).text()) === "#!"; // a browser does not tell a file's mode
    entries.push({ header: { name, size: file.size, mode: isScript ? 0o755 : 0o644 }, body: file });
  }
  return new Blob([await packTar(entries)]);
}
