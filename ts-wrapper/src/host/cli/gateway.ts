// Calls the gateway that has the state folder open.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { Config, type Reply } from "../../native/addon.ts";
import { awaitUptake, type LiveGateway } from "../../cli/uptake.ts";
import type { Method, ParamsOf } from "../../service/operator.ts";
import type { ConfigFile } from "../../service/ports.ts";
import { StateFolder } from "../../native/state-folder.ts";
import { configFile } from "../gateway/config.ts";

interface HostConfig {
  appliedConfigHash?: string;
  configRevisionHash?: string;
  config?: OpenClawConfig;
}

const TIMEOUT_MS = 120_000;
const NOT_RUNNING =
  "No gateway is running Troupe here. Start one with `openclaw gateway start`, or in the foreground with " +
  "`openclaw gateway run`. If one is running, `openclaw troupe doctor` says why Troupe is not.";

/** Throws a refusal. */
export async function callGateway<Name extends Method>(
  folder: StateFolder,
  method: Name,
  params: ParamsOf<Name>,
): Promise<Reply> {
  const owner = folder.owner();
  if (!owner) throw new Error(NOT_RUNNING);
  const reply = await callHost<Reply>(method, { ...params, pid: owner.pid });
  if (reply.error) throw new Error(reply.error);
  return reply;
}

/** Runs a command, and if it wrote the config, waits until a running gateway has taken that in. */
export async function changingConfig<T>(
  stateDir: string,
  command: (file: ConfigFile) => Promise<T>,
): Promise<T> {
  const file = await configFile();
  let needsUptake = false;
  const outcome = await command({
    read: () => file.read(),
    write(...change) {
      // Asked first, because the reload frees the folder for a moment.
      needsUptake ||= new StateFolder(stateDir, new Config({}, stateDir)).owner() !== null;
      return file.write(...change);
    },
  });
  if (needsUptake) await awaitUptake(liveGateway);
  return outcome;
}

const liveGateway: LiveGateway = {
  async config() {
    const { appliedConfigHash, configRevisionHash, config } = await callHost<HostConfig>("config.get", {});
    return {
      isCurrent: appliedConfigHash === configRevisionHash,
      follows: config?.gateway?.reload?.mode !== "off",
    };
  },
  reloadTroupe: () => callHost("plugins.reload", { plugins: [{ pluginId: "troupe" }] }),
};

export async function callHost<T>(method: string, params: object, timeoutMs = TIMEOUT_MS): Promise<T> {
  const { callGatewayFromCli } = await import("openclaw/plugin-sdk/gateway-runtime");
  const options = { timeout: String(timeoutMs) };
  return (await callGatewayFromCli(method, options, params, {
    scopes: ["operator.admin"],
    progress: false,
  })) as T;
}
