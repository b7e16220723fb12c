// Where a command-line member works, and where Troupe keeps its files.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { CliLaunch } from "../native/generated.ts";
import { troupeFolder } from "../base/util.ts";

export function workingFolder(stateDir: string, { cwd, folder }: CliLaunch): string {
  return cwd ? operatorPath(stateDir, cwd) : join(troupeFolder(stateDir), "workspaces", folder);
}

/** A bare name is left for the PATH. A path must not start from the working folder, which a model may edit. */
export function programPath(stateDir: string, { command }: CliLaunch): string {
  return command.includes("/") ? operatorPath(stateDir, command) : command;
}

export function logPath(stateDir: string, { folder }: CliLaunch): string {
  return join(troupeFolder(stateDir), "logs", `${folder}.log`);
}

/** Holds a private folder for each turn under way. */
export function turnsFolder(stateDir: string): string {
  return join(troupeFolder(stateDir), "turns");
}

export function operatorPath(stateDir: string, path: string): string {
  return resolve(stateDir, path.replace(/^~(?=$|\/)/, homedir));
}
