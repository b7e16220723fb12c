// `openclaw troupe ship`: has the gateway push a run's branch and open its pull request.
import type { RunView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { messageOf } from "../base/util.ts";
import { Follower, INTERRUPTED, LOST_SIGHT } from "./follow.ts";
import { refuseAgents } from "./operator-only.ts";
import type { Call } from "./run.ts";
import { steer } from "./steer.ts";
import { print, printJson, remark } from "./terminal.ts";
import { inTerminalWords, TROUPE } from "./wording.ts";

export interface ShipOptions {
  anyway?: boolean;
  json?: boolean;
}

const NOT_PUSHED = 2;

/** Gives the exit code. Throws a refusal. */
export async function ship(
  folder: StateFolder,
  call: Call,
  name: string,
  { anyway, json }: ShipOptions,
): Promise<number> {
  refuseAgents();
  const { id, branch } = folder.view({ of: "run", run: name });
  await steer(call, `ship ${id}${anyway ? " anyway" : ""}`);
  const later = `To see how it went: ${TROUPE} status ${id}`;
  const follower = new Follower(folder, (words) => steer(call, words), { showsProgress: false });
  try {
    const run = await follower.follow(id, {
      isAwaited: isShipping,
      greeting: `Pushing ${branch?.name ?? id}.`,
    });
    if (run) return conclude(run, json);
    remark("\nThe push goes on in the gateway.", later);
    return INTERRUPTED;
  } catch (error) {
    remark(`Lost sight of ${id}, which may still be pushed. ${messageOf(error)}`, later);
    return LOST_SIGHT;
  }
}

const isShipping = ({ branch }: RunView): boolean => branch?.is_shipping === true;

function conclude({ id, branch }: RunView, json?: boolean): number {
  const shipment = branch?.shipment;
  if (!shipment) throw new Error(`${id} has no record of the push.`);
  if (json) printJson(shipment);
  else (shipment.is_pushed ? print : remark)(inTerminalWords(shipment.text));
  return shipment.is_pushed ? 0 : NOT_PUSHED;
}
