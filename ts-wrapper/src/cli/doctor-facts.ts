// What the doctor needs to know of the machine. Nothing here changes it.
import { accessSync, constants, existsSync, readFileSync, realpathSync, statfsSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Config } from "../native/addon.ts";
import { operatorPath } from "../cli-members/folders.ts";
import { examineProjects } from "../native/git.ts";
import { StateFolder } from "../native/state-folder.ts";
import { troupeFolder } from "../base/util.ts";

/** What a gateway says of itself. */
export interface Health {
  pid: number;
  host_version: string;
  folder: string;
  path?: string;
  /** The names of its environment variables. */
  variables?: string[];
  plugins: string[];
  ready_teams: string[];
  /** Why Troupe's service is not running. */
  failure?: string;
}

export type GatewayFacts =
  | { state: "absent" | "without_troupe" }
  | { state: "unreachable"; cause: string }
  | ({ state: "answering" } & Health);

export interface Need {
  kind: "program" | "folder";
  name: string;
}

export function isMet({ kind, name }: Need, stateDir: string, path: string): boolean {
  if (kind === "folder") return attempt(() => statSync(operatorPath(stateDir, name)).isDirectory()) ?? false;
  const files = name.includes("/")
    ? [operatorPath(stateDir, name)]
    : path.split(delimiter).map((folder) => join(folder, name));
  const endings = process.platform === "win32" ? ["", ".exe", ".com"] : [""];
  return files.some((file) => endings.some((ending) => isProgram(file + ending)));
}

/** A gateway tells its PATH, but only the names of its other variables, so their values are this shell's. */
export function projectFacts(host: string, stateDir: string, gateway: GatewayFacts): object[] {
  let { env } = process;
  if (gateway.state === "answering") {
    const shared = Object.entries(env).filter(([name]) => gateway.variables?.includes(name) ?? true);
    env = { ...Object.fromEntries(shared), PATH: gateway.path };
  }
  const findings = examineProjects(host, stateDir, env);
  return findings.map(({ path, severity, message }) => ({ path, is_error: severity === "error", message }));
}

/** In the form in which two processes can compare it. */
export function realFolder(stateDir: string): string {
  return troupeFolder(attempt(() => realpathSync(stateDir)) ?? stateDir);
}

export function folderFacts(stateDir: string): object {
  const folder = new StateFolder(stateDir, new Config({}, stateDir));
  const nearest = nearestExisting(folder.path);
  const disk = attempt(() => statfsSync(nearest));
  return {
    folder: realFolder(stateDir),
    is_writable: may(nearest, constants.W_OK),
    lock: folder.owner(),
    free_bytes: disk && disk.bavail * disk.bsize,
    database_bytes: attempt(() => statSync(folder.database() ?? "").size) ?? 0,
    ...folder.diagnose(),
    receipt: attempt((): unknown => JSON.parse(readFileSync(join(folder.path, "setup.json"), "utf8"))),
    variables: Object.keys(process.env),
  };
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

function isProgram(file: string): boolean {
  return may(file, constants.X_OK) && statSync(file).isFile();
}

function may(path: string, mode: number): boolean {
  return attempt(() => (accessSync(path, mode), true)) ?? false;
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
