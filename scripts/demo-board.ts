// Shows `/team status` again whenever the activity log grows.
import { watch, type FSWatcher } from "node:fs";
import { join } from "node:path";
import type { Rpc } from "../sandbox/rpc.ts";

/** Apart from the user's chat, so that a look does not wait for a turn there. */
const SESSION = "agent:main:board";

export class Board {
  readonly #rpc: Rpc;
  readonly #watcher: FSWatcher;
  #drawing = Promise.resolve();
  #queued = false;
  #text = "";
  /** How many lines at the end of the screen are the board's. */
  #height = 0;

  constructor(rpc: Rpc, stateDir: string) {
    this.#rpc = rpc;
    this.#watcher = watch(join(stateDir, "plugins", "troupe"), (_, file) => {
      if (file === "broadcast.jsonl") this.#refresh();
    });
    this.#watcher.unref();
    this.#refresh();
  }

  /** Prints below the board, whose next drawing then goes below that. */
  print(text: string): void {
    console.log(`\n${text}`);
    this.#height = 0;
  }

  /** Draws it one last time. */
  async close(): Promise<void> {
    this.#watcher.close();
    this.#refresh();
    await this.#drawing;
  }

  #refresh(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#drawing = this.#drawing.then(async () => {
      this.#queued = false;
      // A gateway that has failed is reported by whoever waits for the result.
      this.#draw(await this.#rpc.chat(SESSION, "/team status").catch(() => this.#text));
    });
  }

  #draw(text: string): void {
    if (text === this.#text) return;
    this.#text = text;
    const { isTTY, columns } = process.stdout;
    if (isTTY && this.#height > 0) {
      process.stdout.moveCursor(0, -this.#height);
      process.stdout.clearScreenDown();
    }
    // A line that wrapped would upset the count.
    const lines = text.split("\n").map((line) => `  | ${line}`.slice(0, (isTTY && columns) || undefined));
    console.log(`\n${lines.join("\n")}`);
    this.#height = lines.length + 1;
  }
}
