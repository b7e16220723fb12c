// A throw-away repository, as its owner leaves it: with hooks, a stash, and work that is not committed.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { quoted, writeScript } from "../../../sandbox/programs.ts";

const HOOKS = [
  ...["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge"],
  ...["post-checkout", "post-index-change", "reference-transaction", "pre-push"],
];

export const lines = (text) => text.split("\n").filter(Boolean);

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Makes it in `root`, with `files` in its one commit, and `ignored` beside them. */
export function makeRepository(root, name, files, ignored = {}) {
  const home = mkdtempSync(join(root, "owner-"));
  const [path, remote, hookLog] = [`${name} café`, "remote.git", "hooks.log"].map((it) => join(home, it));
  // Without optional locks, looking at a repository does not rewrite its index.
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", GIT_OPTIONAL_LOCKS: "0" };
  const gitIn = (cwd, ...args) =>
    execFileSync("git", ["-c", "core.quotePath=false", ...args], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
  const git = (...args) => gitIn(path, ...args).trimEnd();

  writeFiles(path, { ...files, ...ignored, ".gitignore": Object.keys(ignored).join("\n"), "TODO.md": "" });
  git("init", "--initial-branch=main");
  git("config", "user.name", "Olive Owner");
  git("config", "user.email", "olive@example.com");
  mkdirSync(join(path, ".git", "hooks"), { recursive: true });
  for (const hook of HOOKS)
    writeScript(join(path, ".git", "hooks"), hook, [`echo ${hook} >> ${quoted(hookLog)}`]);
  git("add", ".");
  git("commit", "--message=Begin");
  git("clone", "--bare", ".", remote);
  writeFiles(path, { "TODO.md": "Stashed\n" });
  git("stash");
  writeFiles(path, { "TODO.md": "Staged\n" });
  git("add", "TODO.md");
  writeFiles(path, { "TODO.md": "Staged, and then edited\n", "scratch.txt": "Untracked\n" });

  const read = (...parts) => readFileSync(join(path, ...parts), "latin1");
  const ownFiles = () =>
    readdirSync(path, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(path, join(entry.parentPath, entry.name)))
      .filter((file) => !file.startsWith(".git/"));

  return {
    path,
    git,
    /** Gives it the remote `origin`, which seems to be at `url`, and is the bare one. */
    host(url) {
      git("remote", "add", "origin", url);
      git("config", `url.${remote}.insteadOf`, url);
    },
    /** The commit of a branch in the remote, if it is there. */
    pushed: (branch) =>
      gitIn(remote, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`).trim() || undefined,
    /** The commits that a branch has moved through, oldest first. */
    steps: (branch) => lines(git("rev-list", "--first-parent", "--reverse", `main..${branch}`)),
    changed: (branch) => lines(git("diff", "--name-only", "main", branch)),
    worktrees: () =>
      lines(git("worktree", "list", "--porcelain")).flatMap((it) => /^worktree (.*)/.exec(it)?.[1] ?? []),
    /** A folder with a commit's files. */
    export(commit) {
      const folder = mkdtempSync(join(home, "export-"));
      execFileSync("tar", ["-x"], {
        cwd: folder,
        input: execFileSync("git", ["archive", commit], { cwd: path, env }),
      });
      return folder;
    },
    /** All that Troupe must leave as it is. */
    ownersState: () => ({
      files: Object.fromEntries(ownFiles().map((file) => [file, read(file)])),
      git: ["HEAD", "index", "config"].map((file) => read(".git", file)),
      refs: lines(git("for-each-ref")).filter((ref) => !ref.includes("/troupe/")),
      stash: git("stash", "list", "--format=%H"),
    }),
    hooksRun: () => lines(readFileSync(hookLog, "utf8")),
  };
}
