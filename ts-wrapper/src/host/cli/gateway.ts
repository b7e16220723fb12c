// Calls the gateway that has the state folder open.
import type { Reply } from "../../addon.ts";
import type { Method, ParamsOf } from "../../operator.ts";
import type { StateFolder } from "../../state-folder.ts";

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
  const { callGatewayFromCli } = await import("openclaw/plugin-sdk/gateway-runtime");
  const reply = (await callGatewayFromCli(
    method,
    { timeout: String(TIMEOUT_MS) },
    { ...params, pid: owner.pid },
    { scopes: ["operator.admin"], progress: false },
  )) as Reply;
  if (reply.error) throw new Error(reply.error);
  return reply;
}
