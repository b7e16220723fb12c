// Gives orders to disk.c, which a child process preloads.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";

/** Kinds of call. Troupe writes to the database's own file only in a checkpoint. */
export const [READ, WRITE, WRITE_DATABASE, SYNC, CREATE, REMOVE] = [1, 2, 4, 8, 16, 32];
export const ANY_CHANGE = WRITE | SYNC | CREATE | REMOVE;
export const [KILL, PRETEND] = [-1, -2];
export const { EIO, ENOSPC } = constants.errno;

/** The options of a test that needs the preload, `/proc` or `prlimit`. */
export const LINUX = { skip: process.platform !== "linux" && "needs Linux" };
/** For a single test, so that one that hangs fails. */
export const PATIENT = { timeout: PATIENCE_MS };

const root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-faults-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
const libraries = new Map();

export const newFolder = () => mkdtempSync(join(root, "f"));

/** Compiles one of this folder's C files, for LD_PRELOAD. */
export function preload(name) {
  if (!libraries.has(name)) {
    const file = join(root, `${name}.so`);
    execFileSync("cc", ["-shared", "-fPIC", "-o", file, join(import.meta.dirname, `${name}.c`), "-ldl"]);
    libraries.set(name, file);
  }
  return libraries.get(name);
}

export class Disk {
  #root = newFolder();
  #plan = join(this.#root, "plan");
  folder = join(this.#root, "state");
  /** What a power cut would leave of the folder, if that is kept. */
  synced;

  #preloads;

  /** A shared disk is one that gets no WAL. */
  constructor({ keepSynced = false, isShared = false } = {}) {
    this.#preloads = isShared ? ["disk", "shared-disk"] : ["disk"];
    mkdirSync(this.folder);
    if (keepSynced) mkdirSync((this.synced = join(this.#root, "synced")));
    writeFileSync(this.#plan, new Int32Array(5));
  }

  get env() {
    return {
      LD_PRELOAD: this.#preloads.map(preload).join(" "),
      DISK_FOLDER: `${this.folder}/`,
      DISK_PLAN: this.#plan,
      DISK_SYNCED: this.synced,
    };
  }

  /** As `struct plan` has it. */
  plan({ kinds, spared = 0, struck = 2 ** 30, fault, spread = 0 }) {
    writeFileSync(this.#plan, Int32Array.of(kinds, spared, struck, fault, spread), { flag: "r+" });
  }

  mend() {
    this.plan({ kinds: 0, fault: 0 });
  }

  remove() {
    rmSync(this.#root, { recursive: true });
  }
}
