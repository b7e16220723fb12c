// Work in projects' repositories, which the addon does with the real git.
import { encode } from "./addon.ts";
import type { JsonValue, Problem } from "./generated.ts";
import { loadAddon } from "./loader.ts";
import { troupeFolder } from "../base/util.ts";

interface Native {
  GitJob: new () => { run(folder: string, job: string): Promise<string>; cancel(): void };
  examineProjects(host: string, base: string, folder: string, env: string): string;
  guessProject(folder: string): string;
  pruneWorktrees(folder: string, dryRun: boolean): string;
}

/** A repository's top folder and its commands, each of which may be empty. */
export interface Guess {
  path: string;
  verify: string[];
  setup: string[];
}

/** A folder of worktrees that no live run has. */
export interface Leftover {
  folder: string;
  /** The branches with that run's unmerged work. */
  kept: string[];
  /** What could not be removed, and why. */
  left: string[];
}

const native = (): Native => loadAddon() as Native;

/** Resolves to the job's report, also when `signal` has stopped it. `folder` is Troupe's state folder. */
export async function runGit(folder: string, job: JsonValue, signal: AbortSignal): Promise<JsonValue> {
  const attempt = new (native().GitJob)();
  const cancel = (): void => attempt.cancel();
  signal.addEventListener("abort", cancel);
  try {
    return JSON.parse(await attempt.run(folder, JSON.stringify(job))) as JsonValue;
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

// The rest block, so none belongs in the gateway.

/** `host` is the text of the host's config. */
export function examineProjects(host: string, stateDir: string, env: NodeJS.ProcessEnv): Problem[] {
  return JSON.parse(
    native().examineProjects(host, stateDir, troupeFolder(stateDir), encode(env)),
  ) as Problem[];
}

/** Null if the folder is in no repository. */
export function guessProject(folder: string): Guess | null {
  return JSON.parse(native().guessProject(folder)) as Guess | null;
}

/** `folder` is Troupe's state folder. */
export function pruneWorktrees(folder: string, dryRun: boolean): Leftover[] {
  return JSON.parse(native().pruneWorktrees(folder, dryRun)) as Leftover[];
}
