// A command that a test can read and type into while it runs.
import { spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import { Journal } from "./journal.ts";

export interface Console {
  /** Waits for output that matches, after that which the last wait matched. */
  sees(pattern: RegExp): Promise<void>;
  type(keys: string): void;
  /** Ends its input, after `text`. */
  pipe(text: string): void;
  /** Kills it, if it is still running. */
  close(): void;
  /** On a terminal, all of the output is in `stdout`. */
  ended: Promise<{ code: number | null; stdout: string; stderr: string }>;
}

/** With `terminal` it gets a pseudo-terminal, from util-linux's `script`. */
export function openConsole(
  argv: string[],
  { terminal = false, ...options }: SpawnOptionsWithoutStdio & { terminal?: boolean } = {},
): Console {
  const line = argv.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  const [program = "", ...args] = terminal ? ["script", "-qefc", `exec ${line}`, "/dev/null"] : argv;
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  const chunks = new Journal<string>("the command's output", (chunk) => chunk);
  const exit = new AbortController();
  let unseen = "";
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (chunk: string) => {
      output[stream] += chunk;
      unseen += chunk;
      chunks.add(chunk);
    });
  }
  return {
    async sees(pattern) {
      const matches = Object.assign(() => pattern.test(unseen), { toString: () => String(pattern) });
      await chunks.waitFor(matches, { signal: exit.signal });
      const { index, 0: found } = pattern.exec(unseen)!;
      unseen = unseen.slice(index + found.length);
    },
    type: (keys) => void child.stdin.write(keys),
    pipe: (text) => void child.stdin.end(text),
    close: () => void child.kill(),
    ended: new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        exit.abort(`The command exited (${code ?? "killed"})`);
        resolve({ code, ...output });
      });
    }),
  };
}
