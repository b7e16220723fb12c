// Carries out a press of one of Troupe's buttons, with no model call.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Pressed } from "../../native/generated.ts";
import { ask } from "../../service/service.ts";
import { liveConfig } from "../gateway/config.ts";
import { discordPresser } from "./discord.ts";
import { knownName } from "./names.ts";
import type { Press, Presser } from "./presser.ts";
import { slackPresser } from "./slack.ts";
import { withRights, type Person } from "./standing.ts";
import { telegramPresser } from "./telegram.ts";

const PRESSERS: Record<string, (cfg: OpenClawConfig, press: Press) => Presser> = {
  telegram: telegramPresser,
  discord: discordPresser,
  slack: slackPresser,
};
const UNROUTED =
  "Troupe cannot tell which agent has this chat, so nothing has changed. Type the command instead.";

export async function hearPress(api: OpenClawPluginApi, channel: string, press: Press): Promise<void> {
  const cfg = liveConfig(api);
  const presser = PRESSERS[channel]?.(cfg, press);
  // The engine takes an origin without a sender for the operator's.
  if (!presser || !press.senderId) return;
  const origin = await presser.origin().catch((error: unknown) => {
    api.logger.warn(`Could not route a press on ${channel}: ${formatErrorMessage(error)}`);
  });
  if (!origin) return void (await presser.tell(UNROUTED));
  const name = knownName(channel, press.senderId) ?? (await presser.name().catch(() => undefined));
  const pressed = await askPress(withRights(cfg, origin, press.auth.isAuthorizedSender), presser.value, name);
  if (pressed.outcome === "refused") await presser.tell(pressed.text);
  else if (pressed.is_reply) await presser.replace(pressed.text).catch(() => presser.tell(pressed.text));
}

export async function askPress(person: Person, value: string, name?: string): Promise<Pressed> {
  const reply = await ask({ type: "press", ...person, value, name });
  return reply.error ? { outcome: "refused", text: reply.error } : (reply as unknown as Pressed);
}
