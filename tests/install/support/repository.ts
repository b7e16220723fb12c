// The working tree as a git repository somewhere else, so that what is not yet committed is tested too.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { COMPILED, ROOT } from "../../../scripts/project.ts";
import { scratch } from "../../wrapper/support/packed.ts";

/** The sources are the checkout's, so its compiled dependencies can be used again. */
export const CARGO_TARGET_DIR = dirname(COMPILED);
export const BUILD_MS = 30 * 60_000;

const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });

export function repository(t) {
  const folder = join(scratch(t), "troupe");
  const listed = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  const isFile = (file) => existsSync(join(ROOT, file)) && lstatSync(join(ROOT, file)).isFile();
  for (const file of listed.filter(isFile)) cpSync(join(ROOT, file), join(folder, file));
  git(folder, "init", "--quiet");
  git(folder, "add", "--all");
  const author = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.invalid",
    "-c",
    "commit.gpgSign=false",
  ];
  git(folder, ...author, "commit", "--quiet", "--no-verify", "--message=Snapshot");
  return { folder, url: pathToFileURL(folder).href };
}
