// The gateway that the benchmarks share, with Troupe installed and set up as a user would have it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config as HostConfig } from "../../../sandbox/config.ts";
import { Gateway } from "../../../sandbox/gateway.ts";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";
import { startModel, type Model, type Script } from "../../../sandbox/model.ts";
import { connect, type Rpc } from "../../../sandbox/rpc.ts";
import { Config, type Reply } from "../../../ts-wrapper/src/native/addon.ts";
import type { RunView } from "../../../ts-wrapper/src/native/generated.ts";
import { lookIn } from "../../../ts-wrapper/src/native/loader.ts";
import type { Method, ParamsOf } from "../../../ts-wrapper/src/service/operator.ts";
import { StateFolder } from "../../../ts-wrapper/src/native/state-folder.ts";
import { DIST } from "../rig.ts";

const POLL_MS = 5;

export class Rig {
  readonly gateway: Gateway;
  readonly model: Model;
  #rpc?: Rpc;

  /** Nothing is installed or running until `setUp` and `boot`. */
  static async create(script: Script): Promise<Rig> {
    lookIn(DIST);
    const model = await startModel(script);
    return new Rig(await Gateway.create({ model: { url: model.url } }), model);
  }

  private constructor(gateway: Gateway, model: Model) {
    this.gateway = gateway;
    this.model = model;
  }

  get rpc(): Rpc {
    if (!this.#rpc) throw new Error("The gateway has not been started.");
    return this.#rpc;
  }

  async setUp(teams: object): Promise<void> {
    await this.gateway.install(DIST);
    this.gateway.editConfig((config) => enablePlugin(config, "troupe", { teams }));
    const { code, stdout, stderr } = await this.gateway.cli("troupe", "setup", "--yes");
    if (code !== 0) throw new Error(`Troupe's setup failed:\n${stdout}${stderr}`);
  }

  /** Starts the gateway afresh, with this change to its config. */
  async boot(edit: (config: HostConfig) => void): Promise<void> {
    this.#rpc?.close();
    await this.gateway.stop();
    this.gateway.editConfig(edit);
    await this.gateway.start();
    this.#rpc = await connect(this.gateway);
  }

  /** What `openclaw troupe` would send. Throws a refusal. */
  async operate<Name extends Method>(method: Name, params: ParamsOf<Name>): Promise<Reply> {
    const reply = await this.rpc.call<Reply>(method, params);
    if (reply.error) throw new Error(reply.error);
    return reply;
  }

  /** Troupe's database, read from disk and not through the gateway. */
  stored(): StateFolder {
    const { stateDir } = this.gateway;
    return new StateFolder(stateDir, new Config(this.gateway.readConfig(), stateDir));
  }

  /** Waits until the run has ended and its last turn's end is on disk, which leaves no event to wait for. */
  async drained(run: string): Promise<RunView> {
    const stored = this.stored();
    for (
      const signal = AbortSignal.timeout(10 * PATIENCE_MS);
      ;
      await sleep(POLL_MS, undefined, { signal })
    ) {
      const view = stored.view({ of: "run", run });
      if (view.status !== "WORKING" && stored.view({ of: "turns", run }).turns.every(({ end }) => end))
        return view;
    }
  }

  async close(): Promise<void> {
    this.#rpc?.close();
    await this.gateway.dispose();
    await this.model.close();
  }
}

export function enablePlugin(host: HostConfig, id: string, config: Record<string, unknown> = {}): void {
  const plugins = (host.plugins ??= {});
  plugins.allow = [...new Set([...(plugins.allow ?? []), id])];
  plugins.entries = { ...plugins.entries, [id]: { ...plugins.entries?.[id], enabled: true, config } };
}
