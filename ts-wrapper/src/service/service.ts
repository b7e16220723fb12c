// The one running Troupe in a gateway: it owns the engine, and keeps it on the live config.
import { setMaxListeners } from "node:events";
import { Config, Engine, type Reply } from "../native/addon.ts";
import { noteChange } from "./changes.ts";
import { EffectRunner } from "./effects.ts";
import type { JsonValue, Message, Origin, Request, ToolDefinition, Verdict } from "../native/generated.ts";
import type { Host } from "./ports.ts";
import { backOff, isBadRequest, isDiskFault } from "./retry.ts";
import { turnIdOf } from "./tries.ts";
import { processWide } from "../base/shared.ts";
import { messageOf, troupeFolder } from "../base/util.ts";

const shared = processWide<{ service?: Service; failure?: string }>("service", () => ({}));

/** How soon a change of the config is taken in when no call comes. */
export const CONFIG_LOOK_MS = 10_000;

/** The requests that change nothing that a view shows. */
const READS = new Set<Request["type"]>(["view", "context", "briefing", "outgoing"]);

export function runningService(): Service | undefined {
  return shared.service;
}

/** Never rejects: a fault comes back like a refusal. */
export async function ask(request: Request): Promise<Reply> {
  const service = runningService();
  if (!service)
    return {
      error: `Troupe is not running. ${shared.failure ?? "It runs in the gateway, once that has started."}`,
    };
  return service.call(request).catch((error: unknown) => ({ error: messageOf(error) }));
}

/** For news that needs no reply. */
export function tell(report: Request): void {
  runningService()?.tell(report);
}

/** Undefined on any fault. */
export async function askVerdict(origin: Origin, message: Message): Promise<Verdict | undefined> {
  const reply = await ask({ type: "chat", origin, message });
  return reply.error ? undefined : (reply as unknown as Verdict);
}

function noteFailure(error: unknown): void {
  shared.service = undefined;
  shared.failure = messageOf(error);
  noteChange();
}

function errorsOf(config: Config): string {
  const errors = config.problems().filter(({ severity }) => severity === "error");
  return errors.map(({ path, message }) => `${path}: ${message}`).join("\n");
}

export class Service {
  readonly #host: Host;
  readonly #effects: EffectRunner;
  readonly #stopping = new AbortController();
  /** The reports that are not yet stored. */
  readonly #reports = new Set<Promise<void>>();
  #engine!: Promise<Engine>;
  #source: object;
  #config: Config;
  /** The config that the engine has been given. */
  #applied?: Config;

  private constructor(host: Host) {
    this.#host = host;
    this.#effects = new EffectRunner(host, (report) => this.tell(report));
    this.#source = host.config();
    this.#config = this.#load();
    setMaxListeners(0, this.#stopping.signal);
  }

  /**
   * Runs a new service. If that fails, the reason is kept for whoever asks for Troupe meanwhile.
   * On a disk that is full or failing it resolves all the same, and Troupe starts when it can.
   */
  static async start(host: Host): Promise<Service> {
    let service: Service | undefined;
    try {
      service = shared.service = new Service(host);
      await service.#open();
    } catch (error) {
      noteFailure(error);
      if (!service || !isDiskFault(error)) throw error;
      host.log.error(`Troupe will start when the disk lets it. ${messageOf(error)}`);
      void service.#openLater();
    }
    return service;
  }

  /** Stops all work until the next start, but still answers the calls of turns that are under way. */
  interrupt(): void {
    void this.#effects.stop();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    const stopping = this.#effects.stop();
    await Promise.all(this.#reports);
    const engine = await this.#engine.catch(() => undefined);
    // The tick stores the time, so that the downtime is measured from now.
    await engine?.call({ type: "tick" }).catch(() => undefined);
    await engine?.close();
    if (shared.service === this) shared.service = undefined;
    noteChange();
    await stopping;
  }

  /** Reports what has happened. The engine has no other way to learn it, so this outlasts a full disk. */
  tell(report: Request): void {
    const stored = this.#store(report).finally(() => this.#reports.delete(stored));
    this.#reports.add(stored);
  }

  async call(request: Request): Promise<Reply> {
    const engine = await this.#engine;
    const config = this.#currentConfig();
    if (config !== this.#applied) {
      this.#applied = config;
      await engine.reconfigure(config).catch((error: unknown) => {
        this.#applied = undefined;
        throw error;
      });
      noteChange();
    }
    const reply = await engine.call(request);
    if (!READS.has(request.type)) noteChange();
    return reply;
  }

  /** False when no section of the config has anything to say about a chat message. */
  watchesChats(): boolean {
    return this.#currentConfig().watchesChats();
  }

  /** Whether the host's run is a turn that Troupe started. */
  owns(run: string): boolean {
    return this.#effects.isRunning(turnIdOf(run));
  }

  toolsFor(origin: Origin): ToolDefinition[] {
    return this.#currentConfig().toolsFor(origin);
  }

  normalize(tool: string, args: unknown): JsonValue {
    return this.#config.normalizeArguments(tool, args);
  }

  async #open(): Promise<void> {
    this.#applied = this.#currentConfig();
    this.#engine = Engine.open(troupeFolder(this.#host.stateDir), this.#applied);
    // Started here, the loop has the service's authority. A tool call's would end with its turn.
    void this.#serve(await this.#engine);
    this.#watchConfig();
    shared.service = this;
    shared.failure = undefined;
    noteChange();
  }

  async #openLater(): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 1; ; failures++) {
      await backOff(failures, signal);
      if (signal.aborted) return;
      try {
        await this.#open();
        return this.#host.log.warn("The disk works again, and Troupe has started.");
      } catch (error) {
        noteFailure(error);
        if (!isDiskFault(error)) return this.#host.log.error(`Troupe cannot start. ${messageOf(error)}`);
      }
    }
  }

  /** A stop gives it one last try. After that, the next start redoes the work. */
  async #store(report: Request): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 1; ; failures++) {
      const isLast = signal.aborted;
      try {
        return void (await this.call(report));
      } catch (error) {
        if (isBadRequest(error))
          return this.#host.log.error(`Could not record ${report.type}: ${messageOf(error)}`);
        if (isLast) return;
        if (failures === 1) this.#host.log.error(`Could not record ${report.type} yet: ${messageOf(error)}`);
        await backOff(failures, signal);
      }
    }
  }

  async #serve(engine: Engine): Promise<void> {
    try {
      for (let effects; (effects = await engine.poll());) {
        effects.forEach((effect) => this.#effects.run(effect));
        // A deadline changes the state with no call, and is known only by its effects.
        noteChange();
      }
    } catch (error) {
      this.#host.log.error(`Troupe stopped carrying out work; restart the gateway. ${messageOf(error)}`);
    }
  }

  /**
   * A run that stands still makes no call. Nothing else would tell it of the fix: the host publishes a new
   * config only after it has reloaded the plugin, has no event for that, and knows nothing of team folders.
   */
  #watchConfig(): void {
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    const timer = setInterval(() => {
      this.#lookAtConfig().catch((error: unknown) => {
        if (!signal.aborted)
          this.#host.log.warn(`Troupe could not take in its config yet. ${messageOf(error)}`);
      });
    }, CONFIG_LOOK_MS).unref();
    signal.addEventListener("abort", () => clearInterval(timer), { once: true });
  }

  async #lookAtConfig(): Promise<void> {
    const errors = errorsOf(this.#currentConfig());
    // A file that could not be read may be back.
    if (errors && errors !== errorsOf(new Config(this.#source, this.#host.stateDir)))
      this.#config = this.#load();
    if (this.#config !== this.#applied) await this.call({ type: "tick" });
  }

  /** The host does not restart a plugin when agents change, nor while a turn runs, so each call looks. */
  #currentConfig(): Config {
    const source = this.#host.config();
    if (source === this.#source) return this.#config;
    this.#source = source;
    try {
      this.#config = this.#load();
    } catch (error) {
      this.#host.log.error(
        `Troupe keeps its last config, because the new one cannot be read. ${messageOf(error)}`,
      );
    }
    return this.#config;
  }

  #load(): Config {
    const config = new Config(this.#source, this.#host.stateDir);
    for (const { severity, path, message } of config.problems()) {
      this.#host.log[severity === "error" ? "error" : "warn"](`Troupe config: ${path}: ${message}`);
    }
    return config;
  }
}
