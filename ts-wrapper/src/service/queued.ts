// The host keeps a message that waits for a busy agent only in memory. So a notice that asks for it again is
// stored with the engine meanwhile, and posted unless this process sees the message taken up.
import { randomUUID } from "node:crypto";
import type { Origin, Request } from "../native/generated.ts";
import { processWide } from "../base/shared.ts";
import { remember } from "../base/util.ts";

const MAX_REMEMBERED = 10_000;
/** By a notice's key, whether its message was lost. */
const fates = processWide("queued-messages", () => new Map<string, Promise<boolean>>());

/** Gives the function to call when the message's wait is over. Only its first call counts. */
export function tellIfLost(
  tell: (request: Request) => void,
  origin: Origin,
  text: string,
): (isLost: boolean) => void {
  const [about, fate] = [randomUUID(), Promise.withResolvers<boolean>()];
  remember(fates, about, fate.promise, MAX_REMEMBERED);
  tell({ type: "notice", origin, about, text });
  return fate.resolve;
}

/** Whether the notice with this key is to be posted. A key that is not known is from before a crash. */
export async function isDue(about: string): Promise<boolean> {
  return fates.get(about) ?? true;
}
