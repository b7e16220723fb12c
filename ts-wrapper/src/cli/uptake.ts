// Sees a change to the config through to the running gateway. The host refuses to reload a plugin while
// an agent is in a turn, says so only in its log, and does not try again.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/util.ts";
import { remark } from "./terminal.ts";

export interface LiveGateway {
  /** Whether it runs on the config that is in the file, and whether it is set to follow that file. */
  config(): Promise<{ isCurrent: boolean; follows: boolean }>;
  reloadTroupe(): Promise<unknown>;
}

const PAUSE_MS = 1000;
/** The host's own reload gets this many pauses first, since a second one reconnects the chats again. */
const HEAD_START = 10;
const PAUSES = 120;
const BUSY = /retained work/;
const CURRENT = "The running gateway has this config.";
const RESTART = "The running gateway has not taken in this config. Run: openclaw gateway restart";

/** Never rejects: the config is written, whatever becomes of this. */
export async function awaitUptake(gateway: LiveGateway, pause = () => sleep(PAUSE_MS)): Promise<void> {
  try {
    remark(await outcome(gateway, pause));
  } catch (error) {
    const [cause] = messageOf(error).split("\n");
    remark(`The running gateway may not have this config yet (${cause}). Check with: openclaw troupe doctor`);
  }
}

async function outcome(gateway: LiveGateway, pause: () => Promise<void>): Promise<string> {
  let isBusy = false;
  for (let pauses = 0; pauses < PAUSES; pauses++) {
    const { isCurrent, follows } = await gateway.config();
    if (isCurrent) return CURRENT;
    if (!follows) return RESTART;
    if (pauses >= HEAD_START) {
      const refusal = await gateway.reloadTroupe().then(() => undefined, messageOf);
      if (refusal === undefined) return (await gateway.config()).isCurrent ? CURRENT : RESTART;
      if (!BUSY.test(refusal)) throw new Error(refusal);
      if (!isBusy) remark("Waiting until no agent is in a turn, which the gateway needs to take this in…");
      isBusy = true;
    }
    await pause();
  }
  return "The gateway is still busy, and runs on the old config. When it is idle, run: openclaw plugins reload troupe";
}
