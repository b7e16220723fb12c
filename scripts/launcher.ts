#!/usr/bin/env node
// `bin/troupe` in the main npm package. It becomes the command in this platform's package.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { messageOf } from "../ts-wrapper/src/base/util.ts";
import { findBinaries } from "../ts-wrapper/src/native/binaries.ts";

try {
  const { command } = findBinaries(join(import.meta.dirname, ".."));
  const args = process.argv.slice(2);
  if (process.platform !== "win32") process.execve?.(command, [command, ...args]);
  const { error, status } = spawnSync(command, args, { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
