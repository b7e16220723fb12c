// The native addon, with types. Values cross as JSON text.
import { errorWith, parseReply, type Reply } from "./errors.ts";
import type { Effect, JsonValue, Origin, Problem, Request, SetupPlan, ToolDefinition } from "./generated.ts";
import { loadAddon } from "./loader.ts";

interface NativeConfig {
  problems(): string;
  watchesChats(): boolean;
  toolsFor(origin: string): string;
  normalizeArguments(tool: string, args: string): string;
  planSetup(receipt: string | undefined, workspaces: string): string;
  planRemoval(receipt: string | undefined): string;
}

interface NativeEngine {
  call(request: string): Promise<string>;
  answerAtOnce(request: string): string | null;
  reconfigure(config: NativeConfig): Promise<string>;
  poll(): Promise<string>;
  close(): Promise<void>;
}

interface Native {
  Config: new (host: string, base: string) => NativeConfig;
  open(folder: string, config: NativeConfig): Promise<NativeEngine>;
  noteHostEdits(receipt: string, before: string, after: string): string;
  allowPluginUi(plan: string, host: string): string;
  asChatText(text: string): string;
}

export type { Reply };

/** These come with every message and turn of the host's, and are worth sparing the trip to the engine's thread. */
const MOSTLY_READS = new Set<Request["type"]>(["chat", "context"]);
/** A longer one would hold up the event loop. */
const QUICK_CHARS = 4000;

function native(): Native {
  return loadAddon() as Native;
}

/** A model can produce half of a surrogate pair, which Rust strings cannot hold. */
export function encode(value: unknown): string {
  try {
    const text = JSON.stringify(value ?? null);
    // Only halves are escaped like this, and a replacer makes `stringify` several times slower.
    if (!text.includes("\\ud")) return text;
    return JSON.stringify(value, (_, item: unknown) =>
      typeof item === "string" ? item.toWellFormed() : item,
    );
  } catch (error) {
    // Far past the addon's limits, JavaScript runs out of stack or of string before the addon can say so.
    if (!(error instanceof RangeError)) throw error;
    const cause = "it is nested more than 64 levels deep, or is larger than 100 MiB";
    throw errorWith("limit", `The input cannot be read: ${cause}`, { cause: error });
  }
}

/** The text with no control character and no live mention of a whole room, as the engine's own is. */
export function asChatText(text: string): string {
  return native().asChatText(text);
}

export class Config {
  readonly native: NativeConfig;

  /** `host` is openclaw.json, or the parts of it that matter. Role files are relative to `base`. */
  constructor(host: object, base: string) {
    this.native = new (native().Config)(encode(host), base);
  }

  problems(): Problem[] {
    return JSON.parse(this.native.problems()) as Problem[];
  }

  watchesChats(): boolean {
    return this.native.watchesChats();
  }

  toolsFor(origin: Origin): ToolDefinition[] {
    return JSON.parse(this.native.toolsFor(encode(origin))) as ToolDefinition[];
  }

  /** Throws with what is wrong. */
  normalizeArguments(tool: string, args: unknown): JsonValue {
    return JSON.parse(this.native.normalizeArguments(tool, encode(args))) as JsonValue;
  }

  planSetup(receipt: string | undefined, workspaces: string): SetupPlan {
    return JSON.parse(this.native.planSetup(receipt, workspaces)) as SetupPlan;
  }

  planRemoval(receipt: string | undefined): SetupPlan {
    return JSON.parse(this.native.planRemoval(receipt)) as SetupPlan;
  }
}

export class Engine {
  readonly #native: NativeEngine;
  #waiting = 0;

  static async open(folder: string, config: Config): Promise<Engine> {
    return new Engine(await native().open(folder, config.native));
  }

  private constructor(engine: NativeEngine) {
    this.#native = engine;
  }

  async call(request: Request): Promise<Reply> {
    const text = encode(request);
    const mayBeQuick = MOSTLY_READS.has(request.type) && text.length <= QUICK_CHARS && this.#waiting === 0;
    const quick = mayBeQuick ? this.#native.answerAtOnce(text) : null;
    return parseReply(quick ?? (await this.#inOrder(this.#native.call(text))));
  }

  async reconfigure(config: Config): Promise<void> {
    await this.#inOrder(this.#native.reconfigure(config.native));
  }

  /** The next effects, or null once the engine is closed. */
  async poll(): Promise<Effect[] | null> {
    return JSON.parse(await this.#native.poll()) as Effect[] | null;
  }

  close(): Promise<void> {
    return this.#native.close();
  }

  /** No call is answered at once while an earlier one waits, so replies come in the order of the calls. */
  async #inOrder(reply: Promise<string>): Promise<string> {
    this.#waiting++;
    try {
      return await reply;
    } finally {
      this.#waiting--;
    }
  }
}

export function noteHostEdits(receipt: JsonValue, before: unknown, after: unknown): string {
  return native().noteHostEdits(encode(receipt), encode(before), encode(after));
}

export function allowPluginUi(plan: SetupPlan, host: object): SetupPlan {
  return JSON.parse(native().allowPluginUi(encode(plan), encode(host))) as SetupPlan;
}
