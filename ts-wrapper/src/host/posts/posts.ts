// Posts what the engine's outbox sends, with no model call. A hand-off's line goes as the bot that it is from.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { parseAgentSessionKey } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import type { EffectOf, Post } from "../../service/ports.ts";
import { Undelivered } from "../../service/refusals.ts";
import { loadedChannels, usableAccount } from "../chat/channels.ts";
import { liveConfig } from "../gateway/config.ts";
import { deliverNotice, isOnChannel, quote, show, whisper } from "./delivery.ts";
import { isGroupSession } from "../chat/known-chats.ts";

export function deliver(api: OpenClawPluginApi, post: Post): Promise<string[] | void> {
  return post.type === "notify" ? deliverNotice(api, post) : deliverLine(api, post);
}

async function deliverLine(api: OpenClawPluginApi, post: EffectOf<"post">): Promise<void> {
  const { id, text, to, inform } = post;
  const tell = (whom: Origin, lead: string): Promise<void> =>
    whisper(api, whom, quote(text, { lead, tag: "handoff_post" }), id);

  // First, so that the agent knows by the time a person can answer.
  if (inform) await tell(inform, "This was posted in this chat about a hand-off of yours.");
  const initiator = parseAgentSessionKey(to.session);
  if (!isOnChannel(to))
    return void (await show(api, { id, text, to: { ...to, agent: initiator?.agentId ?? to.agent } }));

  const session = isGroupSession(to.session) ? `agent:${to.agent}:${initiator?.rest}` : undefined;
  const poster = { ...to, session };
  if (!(await hasAccount(api, to)))
    throw new Undelivered(`The account ${to.account} is not in use.`, "refused");
  await show(api, { ...post, to: poster });
  // A receiver works in a session of its own, and a person may ask its bot about the work in the group.
  if (inform && session && session !== to.session)
    await tell(poster, "You posted this in this chat, about work that was handed to you.");
}

async function hasAccount(api: OpenClawPluginApi, { channel, account }: Origin): Promise<boolean> {
  const plugin = (await loadedChannels()).find(({ id }) => id === channel);
  return !plugin || !account || (await usableAccount(plugin, liveConfig(api), account)) !== undefined;
}
