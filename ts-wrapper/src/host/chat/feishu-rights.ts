// Feishu's channel says whether a sender may give commands only of a message that looks like one.
import type { Setting } from "./channel-settings.ts";
import { isGroup, type Inbound } from "./inbound.ts";

type Groups = Record<string, { allowFrom?: unknown[] } | undefined>;

/** What it would say. Only an open id can match, since the host tells plugins no other id of a sender. */
export function feishuWouldAuthorize(setting: Setting, context: Inbound): boolean {
  const { SenderId: sender, NativeChannelId: chat = "" } = context;
  if (!sender) return false;
  // Whoever is let into a direct chat is on the list, or has been paired.
  if (!isGroup(context)) return true;
  const groups = (setting("groups") ?? {}) as Groups;
  const key = Object.keys(groups).find((id) => id.toLowerCase() === chat.toLowerCase()) ?? "*";
  const list = groups[key]?.allowFrom ?? ((setting("allowFrom") ?? []) as unknown[]);
  return list.some((entry) => ["*", sender].includes(bare(String(entry))));
}

function bare(entry: string): string {
  return entry.trim().replace(/^(?:(?:feishu|lark):\s*)*(?:(?:user|dm|open_id):\s*)?/i, "");
}
