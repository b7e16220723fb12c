// Troupe's state folder as the host's command line sees it, whether or not a gateway has it open.
// Each call blocks, so none belongs in the gateway.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { encode, type Config } from "./addon.ts";
import { parseReply, type Reply } from "./errors.ts";
import type { Query, Request } from "./generated.ts";
import { loadAddon } from "./loader.ts";
import { troupeFolder } from "../base/util.ts";
import { readView, type ViewOf } from "./views.ts";

interface Native {
  owner(folder: string): string;
  view(folder: string, config: Config["native"], query: string): string;
  saveFiles(folder: string, config: Config["native"], run: string, out: string): string;
  diagnose(folder: string): string;
  backUp(folder: string, file: string): void;
  callAtRest(folder: string, config: Config["native"], request: string): string;
}

interface Diagnosis {
  database_fault: string | null;
  database_remedy: string | null;
}

/** `instead_of` is the path that a file would have had, if something else was there. */
export interface Saved {
  files: { path: string; instead_of: string | null; was_there: boolean }[];
  left_out: string[];
  failed: string[];
}

export type Upkeep = Extract<Request, { type: "prune" | "import" }>;

export class StateFolder {
  readonly path: string;
  readonly #config: Config;
  readonly #native = loadAddon() as Native;

  constructor(stateDir: string, config: Config) {
    this.path = troupeFolder(stateDir);
    this.#config = config;
  }

  /** Undefined if there is none. Until its first start after 0.1.0, it has the older name. */
  database(): string | undefined {
    return ["troupe.sqlite", "troupe.db"].map((name) => join(this.path, name)).find(existsSync);
  }

  /** The process that has it open. */
  owner(): { pid: number | null } | null {
    return JSON.parse(this.#native.owner(this.path)) as { pid: number | null } | null;
  }

  view<Asked extends Query>(query: Asked): ViewOf<Asked> {
    return readView<Asked>(parseReply(this.#native.view(this.path, this.#config.native, encode(query))));
  }

  /** Replaces nothing in `out`. */
  saveFiles(run: string, out: string): Saved {
    return JSON.parse(this.#native.saveFiles(this.path, this.#config.native, run, out)) as Saved;
  }

  /** What is wrong with the database, if anything. */
  diagnose(): Diagnosis {
    return JSON.parse(this.#native.diagnose(this.path)) as Diagnosis;
  }

  backUp(file: string): void {
    this.#native.backUp(this.path, file);
  }

  /** Throws if it has an owner. The only command that it takes is a schedule's pause. */
  callAtRest(request: Upkeep | Extract<Request, { type: "command" }>): Reply {
    return parseReply(this.#native.callAtRest(this.path, this.#config.native, encode(request)));
  }
}
