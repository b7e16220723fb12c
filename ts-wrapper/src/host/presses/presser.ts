// What the host tells of a press, and what each platform's own file makes of that.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Origin } from "../../native/generated.ts";

/** The host has no type for this that plugins can import. */
export interface Press {
  accountId: string;
  conversationId: string;
  senderId?: string;
  senderUsername?: string;
  auth: { isAuthorizedSender: boolean };
}

export interface Presser {
  value: string;
  /** The chat, with the agent and the session that the host routes it to. Rejects if that cannot be told. */
  origin(): Promise<Origin>;
  name(): Promise<string | undefined>;
  /** Says why nothing has changed, privately where the platform can. */
  tell(text: string): Promise<unknown>;
  /** Puts this in the place of the pressed message's text and buttons. */
  replace(text: string): Promise<unknown>;
}

/** Whether a binding of the channel picks its agent by something that a press does not say. */
export function routesBy(cfg: OpenClawConfig, channel: string, key: "roles" | "teamId"): boolean {
  return (cfg.bindings ?? []).some(({ match }) => match.channel === channel && match[key]?.length);
}
