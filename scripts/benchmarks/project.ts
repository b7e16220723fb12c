// Troupe's own time for a task in a large repository, beside the same work by hand in a shell script.
//
// It is the third task of a run, from making its worktree to removing it, through the engine and its database.
// `verify` is `true`, and the member's work is not counted. The script adds a worktree, commits, checks out clean,
// moves the branch and removes the worktree. They take turns. The files are in memory, since a disk's swings would
// hide Troupe's share.
import { execFile } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { runCheck } from "../../ts-wrapper/src/native/exec.ts";
import type { Effect } from "../../ts-wrapper/src/native/generated.ts";
import { runGit } from "../../ts-wrapper/src/native/git.ts";
import { median, type Figure } from "./figure.ts";
import { configOf, inScratchFolder, Rig, task, timed } from "./rig.ts";

const [FOLDERS, FILES_EACH] = [200, 50];
const ROUNDS = 15;
const TURN_MS = 1100;
const [MEMORY, ROOM_BYTES] = ["/dev/shm", 2 ** 29];
const TEAM = {
  description: "Builds features",
  coordination: "peer",
  members: { web: { role: "Front end" } },
  projects: ["shop"],
};

/** Each part starts in the repository. `$1` is the branch, `$2` the run's folder and `$3` the task. */
const BY_HAND = {
  open: `git branch $1 main
    git worktree add -q --detach "$2/verify" $1`,
  prepare: `git worktree add -q --detach "$2/$3" $1`,
  // The branch has not moved, so there is nothing to merge.
  land: `cd "$2/$3"
    git add -A
    git commit -q -m "Add the page"
    work=$(git rev-parse HEAD)
    cd ../verify
    git checkout -q --force --detach $work
    git clean -q -ffdx
    env true
    git branch -q --force $1 $work`,
  close: `git worktree remove "$2/0"
    git worktree remove "$2/1"
    git worktree remove "$2/2"
    git worktree remove --force "$2/verify"`,
};

/**
 * Of a run with three tasks in turn, in microseconds. Only the last counts as a task: the checkout for verify
 * is made during the first, and git reads all of a new checkout once more when it is next used. Each of the four
 * worktrees has a quarter of the time for their removal.
 */
interface Times {
  task: number;
  run: number;
}

type Work = Exclude<Effect, { type: "notify" }>;

const run = promisify(execFile);

/**
 * The database is on disk, but the files are in memory where there is room. On a disk, making or deleting this
 * many files takes from one second to a minute on either side, which would hide Troupe's share.
 */
export function measureProject(): Promise<Figure[]> {
  return inScratchFolder(async (disk) => {
    const memory = existsSync(MEMORY) ? statfsSync(MEMORY) : undefined;
    const hasRoom = memory && memory.bavail * memory.bsize > ROOM_BYTES;
    const folder = mkdtempSync(join(hasRoom ? MEMORY : disk, "troupe-bench-"));
    try {
      const figures = await withOwnGitConfig(folder, () => measureIn(folder, join(disk, "troupe")));
      return figures.map((it) => ({ ...it, detail: `${it.detail}, ${hasRoom ? "in memory" : "on disk"}` }));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}

/** The addon reads this process's variables, and the user's hooks and settings must not count. */
async function withOwnGitConfig<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const file = join(folder, "gitconfig");
  writeFileSync(file, "[user]\nname = Olive\nemail = olive@example.com\n[gc]\nauto = 0\n");
  const own = {
    GIT_CONFIG_GLOBAL: file,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_DIR: undefined,
    GIT_INDEX_FILE: undefined,
  };
  const before = Object.fromEntries(Object.keys(own).map((name) => [name, process.env[name]]));
  const set = (variables: NodeJS.ProcessEnv): void => {
    for (const [name, value] of Object.entries(variables)) {
      if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
    }
  };
  set(own);
  try {
    return await work();
  } finally {
    set(before);
  }
}

async function measureIn(folder: string, database: string): Promise<Figure[]> {
  const [path, state] = [join(folder, "shop"), join(folder, "troupe")];
  await makeRepository(path);
  const config = configOf({ projects: { shop: { path, verify: ["true"] } }, teams: { crew: TEAM } });
  const rig = await Rig.open(database, config);
  const [troupe, hand]: [Times[], Times[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const sides = [
      async () => troupe.push(await byTroupe(rig, state, path)),
      async () => hand.push(await byHand(path, round, join(state, "worktrees", `hand-${round}`))),
    ];
    for (const side of round % 2 ? sides.toReversed() : sides) await side();
  }
  await rig.close();
  const { stdout } = await run("git", ["worktree", "list"], { cwd: path });
  if (stdout.includes(state)) throw new Error("A worktree was not removed.");

  const figure = (measure: string, key: keyof Times): Figure => {
    const [own = NaN, plain = NaN] = [troupe, hand].map((all) => median(all.map((times) => times[key])));
    const detail = `${(own / 1000).toFixed(0)} ms against ${(plain / 1000).toFixed(0)} ms`;
    return { measure, value: own / plain, unit: "×", target: { atMost: 1.3 }, detail };
  };
  const files = (FOLDERS * FILES_EACH).toLocaleString("en");
  return [
    figure(`A task in a repository of ${files} files, against git by hand`, "task"),
    figure("Once for each run: its branch, and the checkout for verify", "run"),
  ];
}

async function makeRepository(path: string): Promise<void> {
  for (let part = 0; part < FOLDERS; part++) {
    mkdirSync(join(path, "src", `part-${part}`), { recursive: true });
    for (let page = 0; page < FILES_EACH; page++) {
      const line = `export const price = ${part * FILES_EACH + page}; // Of one item, in cents.\n`;
      writeFileSync(join(path, "src", `part-${part}`, `page-${page}.ts`), line.repeat(40));
    }
  }
  const script = "git init -q -b main; git add -A; git commit -q -m First; git gc -q";
  await run("sh", ["-ec", script], { cwd: path });
}

/**
 * What the member does. Like any real turn it takes over a second. Within the second of a checkout, git reads
 * every file again at each call, so either side's time would depend on where the second happened to end.
 */
async function edit(worktree: string, page: number): Promise<void> {
  await sleep(TURN_MS);
  const line = `// Page ${page}, in ${worktree}\n`;
  writeFileSync(join(worktree, "src", `new-page-${page}.ts`), line);
  for (const part of [1, 2]) appendFileSync(join(worktree, "src", `part-${part}`, `page-${page}.ts`), line);
}

async function requireLanded(path: string, branch: string): Promise<void> {
  const { stdout } = await run("git", ["diff", "--shortstat", "main", branch], { cwd: path });
  if (!stdout.includes("9 files changed")) throw new Error(`${branch} does not have every task's work.`);
}

async function withRemoval({ task, run }: Times, close: () => Promise<unknown>): Promise<Times> {
  const share = (await timed(close)) / 4;
  return { task: task + share, run: run + share };
}

async function byHand(path: string, round: number, folder: string): Promise<Times> {
  const branch = `hand/${round}`;
  const script = (part: keyof typeof BY_HAND, page = 0): Promise<unknown> =>
    run("sh", ["-ec", BY_HAND[part], "sh", branch, folder, String(page)], { cwd: path });
  const times = { run: await timed(() => script("open")), task: 0 };
  for (const page of [0, 1, 2]) {
    times.task = await timed(() => script("prepare", page));
    await edit(join(folder, String(page)), page);
    times.task += await timed(() => script("land", page));
  }
  await requireLanded(path, branch);
  return withRemoval(times, () => script("close"));
}

/** The clock stops only for the member's edits, so the engine's and the store's time is counted. */
async function byTroupe(rig: Rig, state: string, path: string): Promise<Times> {
  const times = { task: 0, run: 0 };
  let [landed, since] = [0, performance.now()];
  const tasks = [
    { ...task(0, "web"), name: "first" },
    { ...task(1, "web"), name: "second", depends_on: ["first"] },
    { ...task(2, "web"), depends_on: ["second"] },
  ];
  const id = await rig.start({ tasks });
  for (;;) {
    const effect = await rig.next((effect): effect is Work => effect.type !== "notify");
    const step = effect.type === "git" ? (effect.job as { step: string }).step : effect.type;
    if (step === "close") {
      await requireLanded(path, `troupe/${id}`);
      return withRemoval(times, () => carryOut(rig, state, effect));
    }
    if (effect.type === "wake") {
      const folder = effect.launch?.folder;
      if (!folder) throw new Error("The member was given no worktree.");
      since += (await timed(() => edit(folder, landed))) / 1000;
    }
    await carryOut(rig, state, effect);
    const time = (performance.now() - since) * 1000;
    since = performance.now();
    if (landed === 2) times.task += time;
    else if (step === "open" || (step === "stage" && landed === 0)) times.run += time;
    if (step === "advance") landed++;
  }
}

async function carryOut(rig: Rig, state: string, effect: Work): Promise<void> {
  const { signal } = new AbortController();
  if (effect.type === "git") {
    await rig.call({ type: "git_ended", id: effect.id, report: await runGit(state, effect.job, signal) });
  } else if (effect.type === "check") {
    const { id, command, cwd, timeout_ms: timeoutMs } = effect;
    const verdict = await runCheck({ command, cwd: cwd ?? "", timeoutMs }, signal);
    await rig.call({ type: "check_ended", id, ...verdict });
  } else if (effect.type === "wake") {
    await rig.completePage(effect, 0);
  }
}
