// The addon's side of an import, with types. It only reads, and each call blocks.
import { encode, type Reply } from "./addon.ts";
import type { ImportedMemory, ImportPlan } from "./generated.ts";
import { loadAddon } from "./loader.ts";

interface NativeImport {
  preview(folder: string): string;
  nextMemory(): string;
  record(reply: string): void;
  outcome(): string;
  hostConfig(): string;
}

interface Native {
  Import: new (host: string, authored: string, stateDir: string, now: number) => NativeImport;
}

export class Import {
  readonly #native: NativeImport;

  constructor(host: object, authored: unknown, stateDir: string) {
    this.#native = new (loadAddon() as Native).Import(encode(host), encode(authored), stateDir, Date.now());
  }

  /** `folder` is Troupe's. */
  preview(folder: string): ImportPlan {
    return JSON.parse(this.#native.preview(folder)) as ImportPlan;
  }

  nextMemory(): ImportedMemory | null {
    return JSON.parse(this.#native.nextMemory()) as ImportedMemory | null;
  }

  record(reply: Reply): void {
    this.#native.record(encode(reply));
  }

  outcome(): ImportPlan {
    return JSON.parse(this.#native.outcome()) as ImportPlan;
  }

  /** It may hold secrets. */
  hostConfig(): object {
    return JSON.parse(this.#native.hostConfig()) as object;
  }
}
