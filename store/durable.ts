import { closeSync, fsyncSync, openSync } from "node:fs";

/** Makes a rename into `folder` survive power loss. Windows cannot flush a folder, and NTFS journals renames. */
export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
