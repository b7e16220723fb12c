// The gateway that the benchmarks share, with Troupe installed and set up as a user would have it.
import { join } from "node:path";
import type { Config as HostConfig } from "../../../sandbox/config.ts";
import { Gateway } from "../../../sandbox/gateway.ts";
import { startModel, type Model, type Script } from "../../../sandbox/model.ts";
import { connect, type Rpc } from "../../../sandbox/rpc.ts";
import { Config, type Reply } from "../../../ts-wrapper/src/addon.ts";
import { lookIn } from "../../../ts-wrapper/src/loader.ts";
import type { Method, ParamsOf } from "../../../ts-wrapper/src/operator.ts";
import { StateFolder } from "../../../ts-wrapper/src/state-folder.ts";
import { ROOT } from "../../project.ts";

const DIST = process.env.TROUPE_DIST || join(ROOT, "dist");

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
