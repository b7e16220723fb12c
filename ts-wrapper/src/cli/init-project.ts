// The repository that `openclaw troupe init` gives a team: finding it, and offering it.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { operatorPath } from "../cli-members/folders.ts";
import { runCheck } from "../native/exec.ts";
import { guessProject, type Guess } from "../native/git.ts";
import { print, prompt } from "./terminal.ts";
import { shellWord } from "./wording.ts";

/** The project in a plan. It is not new if the config had one for that repository. */
export interface PlannedProject {
  name: string;
  is_new: boolean;
}

type Agent = { workspace?: unknown } | null | undefined;
type Roster = { agents?: { defaults?: Agent; entries?: Record<string, Agent>; list?: Agent[] } };

const GIT_TIMEOUT_MS = 30_000;

/** Throws if `path` is in none. */
export function namedRepository(folder: string, path: string): Guess {
  const full = operatorPath(folder, path);
  const guess = path.trim() ? guessProject(full) : null;
  if (guess) return guess;
  throw new Error(`--project takes a folder in a git repository, and git finds none at "${path}".`);
}

/**
 * The repository that the command was run in, if it can be the person's project. The host makes each agent's
 * workspace a repository, and runs the agent's commands there. One at home holds dotfiles.
 */
export function currentRepository(folder: string, stateDir: string, { agents }: Roster): Guess | null {
  const guess = guessProject(folder);
  if (!guess) return null;
  const roster = [agents?.defaults, ...Object.values(agents?.entries ?? agents?.list ?? {})];
  const workspaces = roster.map((agent) => agent?.workspace).filter((path) => typeof path === "string");
  const others = [homedir(), ...workspaces.map((path) => operatorPath(stateDir, path))].map(real);
  const top = real(guess.path);
  return others.includes(top) || (top + sep).startsWith(real(stateDir) + sep) ? null : guess;
}

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export async function describeProject(guess: Guess, { name, is_new }: PlannedProject): Promise<void> {
  print(`The team can work in ${guess.path}, on branches of its own. Your checkout is not changed.`);
  if (!is_new) return print(`  That is your project ${name}, which stays as it is.`);
  const key = `plugins.entries.troupe.config.projects.${name}`;
  const set = (setting: string, value: string[]): string =>
    `openclaw config set ${shellWord(`${key}.${setting}`)} ${shellWord(JSON.stringify(value))}`;
  if (guess.setup.length > 0) print(`  Each fresh checkout is set up with: ${guess.setup.join(" ")}`);
  if (guess.verify.length > 0) print(`  Work is merged only if it passes: ${guess.verify.join(" ")}`);
  else
    print(
      "  No test command could be guessed, so work is merged untested until you set one, as in:",
      `    ${set("verify", ["make", "test"])}`,
    );
  if (await hasIgnoredEnv(guess.path))
    print(
      "  Git ignores your .env, so worktrees lack it. If the tests need it, and members may read it:",
      `    ${set("copy", [".env"])}`,
    );
}

async function hasIgnoredEnv(repository: string): Promise<boolean> {
  if (!existsSync(join(repository, ".env"))) return false;
  const check = { command: ["git", "check-ignore", ".env"], cwd: repository, timeoutMs: GIT_TIMEOUT_MS };
  return (await runCheck(check, new AbortController().signal)).outcome === "passed";
}

export async function wantsProject(): Promise<boolean> {
  for (;;) {
    const answer = await prompt("Let it work there? [Y/n] ");
    if (/^(y|yes|n|no)?$/i.test(answer)) return !/^n/i.test(answer);
  }
}
