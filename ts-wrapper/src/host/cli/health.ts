// How `openclaw troupe doctor` learns what only the gateway's own process knows.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { GatewayFacts, Health } from "../../cli/doctor-facts.ts";
import { ask } from "../../service/service.ts";
import { messageOf } from "../../base/util.ts";
import { readView } from "../../native/views.ts";
import { callHost } from "./gateway.ts";
import { messagingFault } from "../hooks/on-demand.ts";
import { requestScope } from "../gateway/request-scope.ts";

const METHOD = "troupe.health";
const SCOPE = "operator.admin";
const TIMEOUT_MS = 30_000;

export function registerHealth(api: OpenClawPluginApi): void {
  api.registerGatewayMethod(METHOD, async ({ respond }) => respond(true, await health(api)), {
    scope: SCOPE,
  });
}

async function health(api: OpenClawPluginApi): Promise<Health> {
  const { realFolder } = await import("../../cli/doctor-facts.ts");
  const plugins = (await requestScope())?.pluginRegistry?.plugins ?? [];
  const reply = await ask({ type: "view", query: { of: "teams" } });
  const teams = reply.error ? [] : readView<{ of: "teams" }>(reply).teams;
  return {
    pid: process.pid,
    host_version: api.runtime.version,
    folder: realFolder(api.runtime.state.resolveStateDir()),
    path: process.env.PATH,
    variables: Object.keys(process.env),
    plugins: plugins.filter(({ status }) => status === "loaded").map(({ id }) => id),
    ready_teams: teams.filter(({ obstacle }) => !obstacle).map(({ name }) => name),
    failure: reply.error ?? (await messagingFault()),
  };
}

/** Never rejects. */
export async function askGateway(): Promise<GatewayFacts> {
  try {
    return { ...(await callHost<Health>(METHOD, {}, TIMEOUT_MS)), state: "answering" };
  } catch (error) {
    const [cause = ""] = messageOf(error).split("\n");
    if (/unknown method/i.test(cause)) return { state: "without_troupe" };
    return /ECONNREFUSED|gateway closed \(1006/.test(cause)
      ? { state: "absent" }
      : { state: "unreachable", cause };
  }
}
