// How the commands talk to the person who runs them.
import { createInterface } from "node:readline/promises";
import { messageOf } from "../util.ts";

export function print(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${line}\n`);
}

/** Throws unless the person agrees. `outcome` says what comes of a no, as in "Nothing was written". */
export async function confirm(question: string, outcome: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error(`${outcome}: there is no terminal to ask in. Add --yes.`);
  if (!/^y(es)?$/i.test(await prompt(`${question} [y/N] `))) throw new Error(`${outcome}.`);
}

export async function prompt(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return (await terminal.question(question)).trim();
  } finally {
    terminal.close();
  }
}

/** Makes a command's action. It may give an exit code, and what it throws is printed and exits with 1. */
export function action<Args extends unknown[]>(
  run: (...args: Args) => Promise<number | void>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    try {
      process.exitCode = (await run(...args)) ?? 0;
    } catch (error) {
      process.stderr.write(`${messageOf(error)}\n`);
      process.exitCode = 1;
    }
  };
}
