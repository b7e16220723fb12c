// Throw-away git repositories. Loading this gives the process, and so the addon's git, a home of its own.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const ROOT = realpathSync(mkdtempSync(join(tmpdir(), "troupe-repositories-")));
process.on("exit", () => rmSync(ROOT, { recursive: true, force: true, maxRetries: 5 }));

export const GIT_ENV = { HOME: join(ROOT, "home"), GIT_CONFIG_NOSYSTEM: "1" };
for (const name of Object.keys(process.env))
  if (/^(GIT_|GH_|GITHUB_|XDG_|CARGO_)/.test(name)) delete process.env[name];
Object.assign(process.env, GIT_ENV);
writeFiles(GIT_ENV.HOME, { ".gitconfig": "[user]\nname = Owner\nemail = owner@example.test\n" });

export const newFolder = () => mkdtempSync(join(ROOT, "folder-"));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** It has one commit on `trunk`, with those of `files` that it does not ignore. */
export function newRepository(files = {}, path = join(newFolder(), "shop")) {
  const git = (...args) => execFileSync("git", args, { cwd: path, encoding: "utf8", stdio: "pipe" }).trim();
  writeFiles(path, { "README.md": "A shop\n", ...files });
  git("init", "--initial-branch=trunk");
  git("add", ".");
  git("commit", "--message=Begin");
  return {
    path,
    git,
    /** Gives the path of a bare `origin` that has `trunk`. */
    addRemote() {
      const remote = newFolder();
      git("init", "--bare", remote);
      git("remote", "add", "origin", remote);
      git("push", "origin", "trunk");
      return remote;
    },
  };
}
