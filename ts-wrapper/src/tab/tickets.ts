// The framed page's tickets. Its sandbox makes the host's cookie a third party's, which a browser may
// withhold from its requests. So a page that the host has let in gets a ticket to read with.
// Its origin could not do instead: that is `null`, which any site can have.
import { randomBytes } from "node:crypto";
import { processWide } from "../base/shared.ts";

/** As long as the host's own cookie lasts, so a ticket outlives its holder's access by no more than that. */
const LIFE_MS = 5 * 60_000;

const expiries = processWide("tab-tickets", () => new Map<string, number>());

export function issueTicket(): string {
  for (const ticket of expiries.keys()) if (!isValid(ticket)) expiries.delete(ticket);
  const ticket = randomBytes(24).toString("hex");
  expiries.set(ticket, Date.now() + LIFE_MS);
  return ticket;
}

export function isValid(ticket: string): boolean {
  return Date.now() < (expiries.get(ticket) ?? 0);
}

/** Only for a caller whom the host has let in again. */
export function renewTicket(ticket: string): void {
  if (isValid(ticket)) expiries.set(ticket, Date.now() + LIFE_MS);
}
