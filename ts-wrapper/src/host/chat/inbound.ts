// A message as the host's `reply_dispatch` hook hands it over.
import type { PluginHookReplyDispatchContext, PluginHookReplyDispatchEvent } from "openclaw/plugin-sdk/core";

export type DispatchEvent = PluginHookReplyDispatchEvent;
export type DispatchHook = PluginHookReplyDispatchContext;
export type Inbound = DispatchEvent["ctx"];

export const WEBCHAT = "webchat";

export function channelOf({ OriginatingChannel, Provider, Surface }: Inbound): string {
  return (OriginatingChannel ?? Provider ?? Surface ?? "").toLowerCase();
}

export function isWebchat({ Provider }: Inbound): boolean {
  return Provider === WEBCHAT;
}

export function isGroup({ ChatType }: Inbound): boolean {
  return ChatType === "group" || ChatType === "channel";
}

/** Discord's and Slack's slash commands are addressed to the interaction, and come from the chat. */
export function isInteraction(to: string | undefined): boolean {
  return to?.startsWith("slash:") ?? false;
}
