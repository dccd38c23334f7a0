/** Downloads and uploads of exports and backups. The size limits repeat the kernel's. */

import { unzip } from "unzipit";
import type { Manifest } from "../../../api/generated/kernel";
import { request, save, send } from "../../../api/http";

const MOST_GIB = { export: 3, backup: 64 };

/** The kernel knows what a file lacks only once it is written, so that is read from the file. It is saved either way. */
export async function saveArchive(route: string, name: string): Promise<void> {
  const file = await (await request(`/api/v1${route}`)).blob().catch(cutShort);
  const { entries } = await unzip(file).catch(cutShort);
  const { left_out, warnings }: Manifest = await entries["anthill.json"]!.json();
  // In its name too, since the user may have left the page meanwhile.
  const saved = Object.keys(left_out).length ? `incomplete-${name}` : name;
  save(file, saved);
  const faults = [
    ...Object.entries(left_out).map(([id, why]) => `Colony ${id} is not in it: ${why}`),
    ...warnings.map((warning) => `It is too large to bring back: ${warning}`),
  ];
  if (faults.length) throw new Error([`${saved} was saved, but do not rely on it.`, ...faults].join("\n"));
}

export function sendArchive<T>(kind: keyof typeof MOST_GIB, route: string, form: FormData): Promise<T> {
  const file = form.get("file") as File;
  if (file.size > MOST_GIB[kind] * 2 ** 30) throw new Error(`${file.name} is over the limit of ${MOST_GIB[kind]} GiB.`);
  return send<T>("POST", route, file);
}

function cutShort(): never {
  throw new Error("The download was cut short, so nothing was saved. The kernel's log says why.");
}
