// The rights of someone who presses a button or replies to a question: those of a command that they gave there.
import { resolveCommandAuthorization } from "openclaw/plugin-sdk/command-auth-native";
import { resolveNativeCommandsEnabled } from "openclaw/plugin-sdk/native-command-config-runtime";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Origin } from "../../native/generated.ts";
import { settingOf } from "../chat/channel-settings.ts";
import { platformOf } from "../chat/platforms.ts";

export interface Person {
  origin: Origin;
  authorized: boolean;
}

/** `channelAllows` is the channel's own word on whether the sender may give commands. */
export function withRights(cfg: OpenClawConfig, origin: Origin, channelAllows: boolean): Person {
  const { channel = "", account, sender, group } = origin;
  const ctx = {
    Provider: channel,
    AccountId: account,
    SenderId: sender,
    ChatType: group ? "group" : "direct",
  };
  const typed = resolveCommandAuthorization({ ctx, cfg, commandAuthorized: channelAllows });
  // The host leaves typed commands to the owner, if it has one. Those of a menu go by the channel's word.
  const hasList = (cfg.commands?.allowFrom?.[channel] ?? cfg.commands?.allowFrom?.["*"]) !== undefined;
  // Discord's channel lets a server's members use the menu, but vouches for a press only with a list of users.
  const isVouchedFor = channelAllows || typed.senderIsOwner;
  return {
    origin: { ...origin, sender: typed.senderId ?? sender, owner: typed.senderIsOwner },
    authorized: typed.isAuthorizedSender || (isVouchedFor && !hasList && hasMenu(cfg, channel, account)),
  };
}

function hasMenu(cfg: OpenClawConfig, channel: string, account?: string): boolean {
  // The host would say yes for any channel, if `commands.native` is on.
  if (!platformOf(channel).reportsPresses) return false;
  const providerSetting = settingOf(cfg, channel, account)("commands", "native") as boolean | undefined;
  return resolveNativeCommandsEnabled({
    providerId: channel,
    providerSetting,
    globalSetting: cfg.commands?.native,
  });
}
