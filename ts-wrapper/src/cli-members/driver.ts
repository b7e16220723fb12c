// What the runner needs to know about one maker's program.
import type { Readable, Writable } from "node:stream";
import type { CliLaunch, ToolCall, TurnOutcome } from "../native/generated.ts";
import type { Usage } from "../service/usage.ts";
import type { MemberLog } from "./log.ts";

/** The MCP server's name, which the programs put before the names of its tools. */
export const SERVER_NAME = "troupe";

export interface CliTurn {
  cli: CliLaunch;
  cwd: string;
  system: string;
  message: string;
  /** Private, and deleted when the turn ends. */
  scratch: string;
  /** The folder in `scratch` that it must be able to read. The requester may add a file to it during the turn. */
  attachments: string;
  /** How the program starts `troupe mcp`. */
  server: { command: string; args: string[]; env: Record<string, string> };
  tools: { names: string[]; wereListed: boolean };
  log: MemberLog;
  /** Kept up to date, so that an aborted turn still counts. */
  used: Usage;
  /** The team tools add their own, and the driver the others. */
  calls: ToolCall[];
}

export interface Ending {
  outcome: TurnOutcome;
  text: string;
}

export interface Driver {
  /** The maker's npm package. */
  package: string;
  /** The variables that are its maker's. Only the settings among them are passed on unasked. */
  variables: RegExp;
  /** It loads the nearest `.env` above its folder, which by default is the gateway's. */
  loadsEnvFileAbove?: boolean;
  /** The arguments that go before `extra_args`, and variables to set. */
  prepare(turn: CliTurn): Promise<{ args: string[]; env?: NodeJS.ProcessEnv }>;
  /** Sends the prompt and follows the turn. Undefined if the output stops before the turn has ended. */
  converse(turn: CliTurn, pipes: { stdin: Writable; stdout: Readable }): Promise<Ending | undefined>;
  /** Why it exited before the turn had ended, if the cause is one that a person must mend. */
  explainExit?(code: number | null, stderr: string): Ending | undefined;
}

export const NO_TOOLS: Ending = {
  outcome: "not_started",
  text: "it did not load the team tools. Check that its settings allow an MCP server named troupe, and see /team logs.",
};

/** `key` is the variable from which the program takes an API key. */
export function notLoggedIn({ command, key }: { command: string; key: string }, cause: string): Ending {
  const fix = `${command}, or name ${key} in cli_options.env`;
  return { outcome: "not_started", text: `it is not logged in. As the gateway's user, ${fix}. (${cause})` };
}

/** Leaves a choice to `extra_args` where they make it, since the programs refuse some options twice. */
export function unlessChosen({ extra_args }: CliLaunch, option: RegExp, args: string[]): string[] {
  return extra_args.some((arg) => option.test(arg)) ? [] : args;
}

/** For a program whose system prompt can be added to only in public, on its command line, or not at all. */
export function wholePrompt({ system, message }: CliTurn): string {
  return `${system}\n\n---\n\n${message}`;
}
