// Changes Troupe's state from the command line.
import type { Reply } from "../native/addon.ts";
import { pack } from "../service/operator.ts";
import type { StateFolder, Upkeep } from "../native/state-folder.ts";
import type { Call } from "./run.ts";

/** Through the gateway if one has the folder open, and else directly. Throws a refusal. */
export async function sendUpkeep(call: Call, folder: StateFolder, request: Upkeep): Promise<Reply> {
  if (folder.owner()) return call("troupe.upkeep", { packed: pack(request) });
  const reply = folder.callAtRest(request);
  if (reply.error) throw new Error(reply.error);
  return reply;
}
