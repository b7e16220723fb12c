// A press on Slack.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentRoute, resolveThreadSessionKeys } from "openclaw/plugin-sdk/routing";
import type { Origin } from "../../native/generated.ts";
import { runAction } from "../chat/actions.ts";
import { loadedChannels } from "../chat/channels.ts";
import { routesBy, type Press, type Presser } from "./presser.ts";

interface SlackPress extends Press {
  interaction: { payload: string; messageTs?: string; threadTs?: string; responseUrl?: string };
}

interface Member {
  info?: { user?: { name?: string; profile?: { display_name?: string; real_name?: string } } };
}

const channel = "slack";
const TIMEOUT_MS = 15_000;

export function slackPresser(cfg: OpenClawConfig, event: Press): Presser {
  const press = event as SlackPress;
  const { payload, threadTs } = press.interaction;
  return {
    value: payload,
    origin: () => originOf(cfg, press),
    name: () => nameOf(cfg, press),
    tell: (text) =>
      respond(press, text, { response_type: "ephemeral", replace_original: false, thread_ts: threadTs }),
    replace: (text) => respond(press, text, { replace_original: true }),
  };
}

/**
 * The host's own `respond.reply` does not say `replace_original: false`, without which Slack may put the words
 * in the pressed message's place. Its `respond.editMessage` cannot reach the private reply to a slash command.
 */
async function respond({ interaction }: SlackPress, text: string, manner: object): Promise<void> {
  if (!interaction.responseUrl) throw new Error("Slack gave no address for a response.");
  const response = await fetch(interaction.responseUrl, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: escaped(text), ...manner }),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`Slack answered ${response.status}: ${answer}`);
}

async function originOf(cfg: OpenClawConfig, press: SlackPress): Promise<Origin> {
  const { accountId, conversationId: id, senderId = "", interaction } = press;
  const group = !id.startsWith("D");
  // A message that has replies names itself as its thread.
  const thread = interaction.threadTs === interaction.messageTs ? undefined : interaction.threadTs;
  const teamId = routesBy(cfg, channel, "teamId") ? await teamOf(cfg, accountId) : undefined;
  const peer = group ? ({ kind: "channel", id } as const) : ({ kind: "direct", id: senderId } as const);
  const { agentId, sessionKey: baseSessionKey } = resolveAgentRoute({
    cfg,
    channel,
    accountId,
    teamId,
    peer,
  });
  const { sessionKey } = resolveThreadSessionKeys({ baseSessionKey, threadId: group ? thread : undefined });
  const conversation = group ? `channel:${id}` : `user:${senderId}`;
  const chat = { channel, account: accountId, conversation, thread, group };
  return { agent: agentId, session: sessionKey, ...chat, sender: senderId };
}

async function teamOf(cfg: OpenClawConfig, accountId: string): Promise<string> {
  const plugin = (await loadedChannels()).find(({ id }) => id === channel);
  const account = plugin?.config.resolveAccount(cfg, accountId);
  const probe = await plugin?.status?.probeAccount?.({ account, cfg, timeoutMs: TIMEOUT_MS });
  const id = (probe as { team?: { id?: string } } | undefined)?.team?.id;
  if (!id) throw new Error("Slack did not say which workspace this is.");
  return id;
}

async function nameOf(cfg: OpenClawConfig, { accountId, senderId }: SlackPress): Promise<string | undefined> {
  const details = await runAction(cfg, { channel, account: accountId }, "member-info", { userId: senderId });
  const { name, profile } = (details as Member).info?.user ?? {};
  return profile?.display_name || profile?.real_name || name;
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
