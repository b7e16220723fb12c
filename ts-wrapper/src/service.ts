// The one running Troupe in a gateway: it owns the engine, and keeps it on the live config.
import { Config, Engine, type Reply } from "./addon.ts";
import { noteChange } from "./changes.ts";
import { EffectRunner } from "./effects.ts";
import type { JsonValue, Message, Origin, Request, ToolDefinition, Verdict } from "./generated.ts";
import type { Host } from "./ports.ts";
import { processWide } from "./shared.ts";
import { messageOf, troupeFolder } from "./util.ts";

const shared = processWide<{ service?: Service; failure?: string }>("service", () => ({}));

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

/** Undefined on any fault, which leaves the message to the host. */
export async function askVerdict(origin: Origin, message: Message): Promise<Verdict | undefined> {
  const reply = await ask({ type: "chat", origin, message });
  return reply.error ? undefined : (reply as unknown as Verdict);
}

export class Service {
  readonly #host: Host;
  readonly #effects: EffectRunner;
  readonly #engine: Promise<Engine>;
  #source: object;
  #config: Config;
  /** The config that the engine has been given. */
  #applied?: Config;

  private constructor(host: Host) {
    this.#host = host;
    this.#effects = new EffectRunner(host, (request) => this.call(request));
    this.#source = host.config();
    this.#config = this.#applied = this.#load();
    this.#engine = Engine.open(troupeFolder(host.stateDir), this.#config);
  }

  /** Runs a new service. If that fails, the reason is kept for whoever asks for Troupe meanwhile. */
  static async start(host: Host): Promise<Service> {
    try {
      const service = (shared.service = new Service(host));
      // Started here, the loop has the service's authority. A tool call's would end with its turn.
      void service.#serve(await service.#engine);
      shared.failure = undefined;
      return service;
    } catch (error) {
      shared.service = undefined;
      shared.failure = messageOf(error);
      throw error;
    } finally {
      noteChange();
    }
  }

  /** Stops all work until the next start, but still answers the calls of turns that are under way. */
  interrupt(): void {
    void this.#effects.stop();
  }

  async stop(): Promise<void> {
    const stopping = this.#effects.stop();
    const engine = await this.#engine;
    // The tick stores the time, so that the downtime is measured from now.
    await engine.call({ type: "tick" }).catch(() => undefined);
    await engine.close();
    if (shared.service === this) shared.service = undefined;
    noteChange();
    await stopping;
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
    return this.#effects.isRunning(run);
  }

  toolsFor(origin: Origin): ToolDefinition[] {
    return this.#currentConfig().toolsFor(origin);
  }

  normalize(tool: string, args: unknown): JsonValue {
    return this.#config.normalizeArguments(tool, args);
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
