// A press on Feishu, which comes as a message.
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentRoute } from "openclaw/plugin-sdk/routing";
import { asChatText } from "../../native/addon.ts";
import type { Origin } from "../../native/generated.ts";
import type { CardPress } from "../chat/feishu-presses.ts";
import { isGroup, type Inbound } from "../chat/inbound.ts";
import { messageOrigin } from "../chat/origin.ts";
import { tellChat } from "../posts/delivery.ts";
import { askPress } from "./press.ts";
import { withRights } from "./standing.ts";

export async function hearCardPress(
  api: OpenClawPluginApi,
  ctx: Inbound,
  cfg: OpenClawConfig,
  { value, thread }: CardPress,
): Promise<void> {
  // The engine takes an origin without a sender for the operator's.
  if (!ctx.SenderId) return;
  const origin = originOf(ctx, cfg, thread);
  const pressed = await askPress(withRights(cfg, origin, ctx.CommandAuthorized), value, ctx.SenderName);
  // The host neither answers a press in private, nor says which message a command's reply became.
  if (pressed.outcome === "refused") await tellChat(api, origin, addressed(pressed.text, ctx));
  else if (pressed.is_reply) await tellChat(api, origin, pressed.text);
}

function originOf(ctx: Inbound, cfg: OpenClawConfig, thread?: string): Origin {
  const origin = { ...messageOrigin(ctx, ctx.SenderId), group: isGroup(ctx) };
  const chat = ctx.NativeChannelId;
  if (!thread || !chat || !origin.group) return origin;
  const { agentId, sessionKey } = resolveAgentRoute({
    cfg,
    channel: "feishu",
    accountId: origin.account,
    peer: { kind: "group", id: `${chat}:topic:${thread}` },
    parentPeer: { kind: "group", id: chat },
  });
  return { ...origin, agent: agentId, session: sessionKey, thread };
}

/** The others in a group have not seen the press. */
function addressed(text: string, ctx: Inbound): string {
  const name = isGroup(ctx) && ctx.SenderName?.replace(/\s+/g, " ");
  return name ? `${asChatText(name)} pressed a button. ${text}` : text;
}
