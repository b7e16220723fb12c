// A press on Discord.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentRoute } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { runAction } from "../chat/actions.ts";
import { asWritten } from "../posts/as-written.ts";
import { componentsOf } from "../posts/discord.ts";
import { routesBy, type Press, type Presser } from "./presser.ts";

interface DiscordPress extends Press {
  /** The channel of a thread. */
  parentConversationId?: string;
  guildId?: string;
  interaction: { payload: string };
  respond: {
    reply(message: { text: string; ephemeral: boolean }): Promise<void>;
    editMessage(message: { components: unknown[] }): Promise<void>;
  };
}

const channel = "discord";

export function discordPresser(cfg: OpenClawConfig, event: Press): Presser {
  const press = event as DiscordPress;
  const { respond } = press;
  return {
    value: press.interaction.payload,
    origin: () => originOf(cfg, press),
    name: () => Promise.resolve(press.senderUsername),
    tell: (text) => respond.reply({ text: asWritten(text, channel), ephemeral: true }),
    replace: async (text) =>
      respond.editMessage({ components: await componentsOf(asWritten(text, channel)) }),
  };
}

async function originOf(cfg: OpenClawConfig, press: DiscordPress): Promise<Origin> {
  const { accountId, conversationId: conversation, parentConversationId: parent, guildId, senderId } = press;
  const [kind, id = ""] = conversation.split(":");
  const group = kind !== "user";
  const { agentId, sessionKey } = resolveAgentRoute({
    cfg,
    channel,
    accountId,
    guildId,
    memberRoleIds: guildId && routesBy(cfg, channel, "roles") ? await rolesOf(cfg, press) : undefined,
    peer: { kind: guildId ? "channel" : group ? "group" : "direct", id },
    parentPeer: parent ? { kind: "channel", id: parent } : undefined,
  });
  const chat = { channel, account: accountId, conversation, thread: parent ? id : undefined, parent, group };
  return { agent: agentId, session: sessionKey, ...chat, sender: senderId };
}

async function rolesOf(
  cfg: OpenClawConfig,
  { accountId, guildId, senderId }: DiscordPress,
): Promise<string[]> {
  const params = { guildId, userId: senderId };
  const details = await runAction(cfg, { channel, account: accountId }, "member-info", params);
  return (details as { member: { roles: string[] } }).member.roles;
}
