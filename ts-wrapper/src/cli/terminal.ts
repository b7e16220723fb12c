// How the commands talk to the person who runs them.
import { createInterface } from "node:readline/promises";
import { messageOf } from "../base/util.ts";
import { harmless, harmlessJson } from "./text.ts";

/** No line can send the terminal an escape sequence. */
export function print(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${harmless(line)}\n`);
}

/** A file or a pipe gets it exactly. */
export function printResult(text: string): void {
  if (process.stdout.isTTY) print(text);
  else process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(harmlessJson(value));
}

/** Prints on stderr, for what is not the command's result. */
export function remark(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${harmless(line)}\n`);
}

/** Throws unless the person agrees. `outcome` says what comes of a no, as in "Nothing was written". */
export async function confirm(question: string, outcome: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error(`${outcome}: there is no terminal to ask in. Add --yes.`);
  if (!/^y(es)?$/i.test(await prompt(`${question} [y/N] `))) throw new Error(`${outcome}.`);
}

/** Rejects on Ctrl-C or Ctrl-D, or when `signal` withdraws the question. */
export async function prompt(question: string, signal?: AbortSignal): Promise<string> {
  const output = process.stdout.isTTY ? process.stdout : process.stderr;
  const terminal = createInterface({ input: process.stdin, output });
  try {
    return (await terminal.question(harmless(question), { signal })).trim();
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
      remark(messageOf(error));
      process.exitCode = 1;
    }
  };
}
