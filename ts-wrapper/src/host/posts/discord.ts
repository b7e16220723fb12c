// Discord's buttons and edits. The host's neutral routes forget a button after half an hour, cannot edit a
// message that has one, and let an edit mention people.
import type { DiscordComponentMessageSpec } from "openclaw/plugin-sdk/discord";
import type { Button } from "../../native/generated.ts";
import { pressData, type Dialect } from "./dialect.ts";

const ROW = 5;
const COMPONENT_CHARS = 4000;
const REMEMBERED_MS = 90 * 24 * 3_600_000;

export const DISCORD: Partial<Dialect> = {
  async payload({ text, buttons }) {
    await remember(buttons);
    // A message of components stays one, and no other kind can be given new ones.
    return { text, channelData: { discord: { presentationComponents: specOf(buttons) } } };
  },
  // The host would put all of the text above the buttons, and then send all but its first part again.
  asLongReply({ text = "", channelData }) {
    if (text.length > COMPONENT_CHARS) return { text };
    const { presentationComponents: spec } = channelData?.discord as { presentationComponents: object };
    const discord = { presentationComponents: { ...spec, text } };
    return { text: text.split("\n", 1)[0]?.slice(0, 80).toWellFormed(), channelData: { discord } };
  },
  async edit(cfg, { conversation, thread, account }, message, text) {
    const options = { cfg, accountId: account, allowedMentions: { parse: [] } };
    const target = thread ? `channel:${thread}` : conversation.replace(/^discord:/, "");
    return (await host()).editDiscordComponentMessage(target, message, { text, blocks: [] }, options);
  },
};

/** What replaces a message of components, to leave only this text. */
export async function componentsOf(text: string): Promise<unknown[]> {
  return (await host()).buildDiscordComponentMessage({ spec: { text } }).components;
}

/** A button that brings its own id is not one that the host registers, and soon forgets. */
function specOf(buttons: Button[]): DiscordComponentMessageSpec {
  const controls = buttons.map((button) => ({
    label: button.label,
    style: button.style ?? "secondary",
    internalCustomId: `occomp:cid=${idOf(button)}`,
  }));
  const rows = Array.from({ length: Math.ceil(controls.length / ROW) }, (_, row) => row * ROW);
  return { blocks: rows.map((start) => ({ type: "actions", buttons: controls.slice(start, start + ROW) })) };
}

/** The host passes a press on only if it has the button in its register. The latest 500 outlast a restart. */
async function remember(buttons: Button[]): Promise<void> {
  if (buttons.length === 0) return;
  const entries = buttons.map((button) => ({
    id: idOf(button),
    kind: "button",
    label: button.label,
    callbackData: pressData(button),
    callbackDataKind: "callback",
    // Otherwise anybody's press, though refused, would use up all of the message's buttons.
    reusable: true,
  }));
  const buildResult = { components: [], entries, modals: [] };
  const registration = { buildResult, messageId: "", ttlMs: REMEMBERED_MS };
  await (await host()).registerBuiltDiscordComponentMessage(registration);
}

function idOf({ value }: Button): string {
  return `troupe_${value}`;
}

/** Loaded late, so that a host without it still posts everywhere else. */
function host(): Promise<typeof import("openclaw/plugin-sdk/discord")> {
  return import("openclaw/plugin-sdk/discord");
}
