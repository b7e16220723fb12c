#!/usr/bin/env node
// `bin/troupe` in a package for several platforms. It becomes the command that was built for this one.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commandFile, currentPlatform } from "../ts-wrapper/src/native/platform.ts";

const platform = currentPlatform();
const command = join(import.meta.dirname, "..", commandFile(platform, { shared: true }));
const args = process.argv.slice(2);

if (!existsSync(command)) {
  console.error(
    `This copy of Troupe has no command for ${platform}. ` +
      "To build it, run `node scripts/build.ts` in a clone of Troupe's source.",
  );
  process.exit(1);
}
if (process.platform !== "win32") process.execve?.(command, [command, ...args]);
const { error, status } = spawnSync(command, args, { stdio: "inherit" });
if (error) console.error(error.message);
process.exit(status ?? 1);
