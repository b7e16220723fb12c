// What people were called in their last message. A press names them only by an id, or by a user name.
import { processWide } from "../../base/shared.ts";
import { remember } from "../../base/util.ts";

const CAPACITY = 2_000;
const names = processWide("senders-names", () => new Map<string, string>());

export function noteName(channel: string, sender: string | undefined, name: string | undefined): void {
  if (sender && name) remember(names, `${channel}:${sender}`, name, CAPACITY);
}

export function knownName(channel: string, sender = ""): string | undefined {
  return names.get(`${channel}:${sender}`);
}
