// Who started whom, as far as the system tells.
import { readdir, readFile } from "node:fs/promises";

const GONE_OR_HIDDEN = ["ENOENT", "ESRCH", "EACCES", "EPERM"];

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

/** Undefined where there is no Linux `/proc`, or it cannot all be read. */
export async function liveProcesses(): Promise<ProcessEntry[] | undefined> {
  const names = process.platform === "linux" ? await readdir("/proc").catch(() => []) : [];
  const entries = await Promise.all(names.filter((name) => /^\d+$/.test(name)).map(readEntry)).catch(
    () => [],
  );
  return entries.length > 0 ? entries.flat() : undefined;
}

async function readEntry(pid: string): Promise<ProcessEntry[]> {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (!GONE_OR_HIDDEN.includes(error.code ?? "")) throw error;
    return "";
  });
  // The program's name comes first, in brackets, and may hold anything.
  const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return group && state !== "Z" ? [{ pid: Number(pid), parent: Number(parent), group: Number(group) }] : [];
}

/** `group`, and the groups of everything that descends from its members. */
export function withDescendants(group: number, table: ProcessEntry[]): number[] {
  const family = new Set(table.filter((entry) => entry.group === group));
  for (const { pid } of family) {
    for (const entry of table) if (entry.parent === pid) family.add(entry);
  }
  return [...new Set([group, ...[...family].map((entry) => entry.group)])];
}
