// What `/team agents` and `/team logs` say about processes, which the engine knows nothing of.
import { readFile } from "node:fs/promises";
import type { ProcessQuery } from "../native/generated.ts";
import { processWide } from "../base/shared.ts";
import { logPath, workingFolder } from "./folders.ts";

/** Short enough for one chat message. */
const TAIL_CHARS = 1_600;

export interface RunningProcess {
  /** `team/member`. */
  member: string;
  pid: number;
  startedAt: number;
}

export const runningProcesses = processWide("cli-processes", () => new Set<RunningProcess>());

export async function describeProcess(
  stateDir: string,
  { member, cli, show }: ProcessQuery,
): Promise<string> {
  const log = logPath(stateDir, cli);
  switch (show) {
    case "status":
      return `${member}: ${processesOf(member)}. Folder: ${workingFolder(stateDir, cli)} Log: ${log}`;
    case "log_path":
      return `Log: ${log}`;
    case "log_tail":
      return `Log: ${log}\n${await tailOf(log)}`;
  }
}

function processesOf(member: string): string {
  const running = [...runningProcesses]
    .filter((process) => process.member === member)
    .map(({ pid, startedAt }) => `pid ${pid}, up ${Math.round((performance.now() - startedAt) / 1000)} s`);
  return running.join("; ") || "no process";
}

async function tailOf(log: string): Promise<string> {
  const parts = await Promise.all([`${log}.1`, log].map((file) => readFile(file, "utf8").catch(() => "")));
  const text = parts.join("").trimEnd();
  if (!text) return "Nothing has been logged yet.";
  const tail = text.length > TAIL_CHARS ? text.slice(-TAIL_CHARS).replace(/^.*\n/, "") : text;
  // A fence in the log would end ours.
  return ["```", tail.replaceAll("```", "'''"), "```"].join("\n");
}
