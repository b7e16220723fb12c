// Reads the upstream agent's history for a hand-off's `context`, where the host's own rules allow it.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Reply } from "../../native/addon.ts";
import { excerptOf } from "./excerpt.ts";
import type { Origin } from "../../native/generated.ts";
import { liveConfig } from "../gateway/config.ts";

export interface Caller {
  origin: Origin;
  sandboxed: boolean;
}

type Upstream = { agent: string; session: string; max_chars: number };

/** The host documents this module for plugins, but ships it without types. */
interface Visibility {
  createAgentToAgentPolicy(cfg: OpenClawConfig): unknown;
  resolveEffectiveSessionToolsVisibility(params: { cfg: OpenClawConfig; sandboxed: boolean }): string;
  createSessionVisibilityRowChecker(params: {
    action: "history";
    requesterAgentId: string;
    requesterSessionKey: string;
    visibility: string;
    a2aPolicy: unknown;
  }): { check(row: { key: string; agentId: string }): { allowed: boolean; error?: string } };
}

/** Tool calls and their results count too, and are left out afterwards. */
const MESSAGES = 200;

/** Replaces the reply's `upstream` with `history`, or with a `history_note` that says why there is none. */
export async function withUpstreamHistory(
  api: OpenClawPluginApi,
  answer: Reply,
  caller: Caller,
): Promise<Reply> {
  const { upstream, ...reply } = answer as Reply & { upstream?: Upstream | null };
  if (!upstream) return reply;
  const without = (why: string): Reply => ({ ...reply, history_note: `${upstream.agent}'s history ${why}` });
  try {
    const denial = await denialOf(liveConfig(api), caller, upstream);
    if (denial) return without(`is not shown. ${denial}`);
    const { messages } = await api.runtime.subagent.getSessionMessages({
      sessionKey: upstream.session,
      limit: MESSAGES,
    });
    return { ...reply, history: excerptOf(messages, upstream.max_chars) };
  } catch (error) {
    api.logger.warn(`Could not read the history of ${upstream.session}: ${formatErrorMessage(error)}`);
    return without("could not be read. The gateway's log says why.");
  }
}

async function denialOf(
  cfg: OpenClawConfig,
  { origin, sandboxed }: Caller,
  { agent, session }: Upstream,
): Promise<string | undefined> {
  // @ts-expect-error -- the module has no types
  const host = (await import("openclaw/plugin-sdk/session-visibility")) as Visibility;
  const visibility = host.resolveEffectiveSessionToolsVisibility({ cfg, sandboxed });
  const { allowed, error = "The host does not allow it." } = host
    .createSessionVisibilityRowChecker({
      action: "history",
      requesterAgentId: origin.agent,
      requesterSessionKey: origin.session ?? "",
      visibility,
      a2aPolicy: host.createAgentToAgentPolicy(cfg),
    })
    .check({ key: session, agentId: agent });
  if (allowed) return undefined;
  // The host's own words would name the wrong setting.
  const isClamped = visibility !== host.resolveEffectiveSessionToolsVisibility({ cfg, sandboxed: false });
  return isClamped
    ? "You run in a sandbox, and agents.defaults.sandbox.sessionToolsVisibility keeps other sessions from you."
    : error;
}
