// Changes Troupe's state from the command line.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Reply } from "../../addon.ts";
import type { StateFolder, Upkeep } from "../../state-folder.ts";

/** Through the gateway if one has the folder open, and else directly. Throws a refusal. */
export function sendUpkeep(api: OpenClawPluginApi, folder: StateFolder, request: Upkeep): Promise<Reply> {
  void api;
  const reply = folder.callAtRest(request);
  return reply.error ? Promise.reject(new Error(reply.error)) : Promise.resolve(reply);
}
