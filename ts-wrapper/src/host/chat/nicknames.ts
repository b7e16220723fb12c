// The words besides their names that the host's config lets agents be called by.
import { buildMentionRegexes } from "openclaw/plugin-sdk/channel-inbound";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

interface Agent {
  id?: string;
  identity?: { emoji?: string };
  groupChat?: { mentionPatterns?: string[] };
}

/** For each agent, what its own `mentionPatterns` or its emoji match. Every bot's copy gives the same. */
export function nicknamesIn(text: string, config: OpenClawConfig): Record<string, string[]> {
  const isShared = config.messages?.groupChat?.mentionPatterns !== undefined;
  const found = agentsOf(config).flatMap(({ id = "", identity, groupChat }): [string, string[]][] => {
    if (!groupChat?.mentionPatterns && (isShared || !identity?.emoji)) return [];
    const words = buildMentionRegexes(config, id).flatMap((pattern) => pattern.exec(text)?.[0] ?? []);
    return words.length > 0 ? [[id, words]] : [];
  });
  return Object.fromEntries(found);
}

/** A pattern that every bot answers to singles none of them out. */
export function sharesPatterns(config: OpenClawConfig, agent = ""): boolean {
  const own = agentsOf(config).find(({ id }) => id?.toLowerCase() === agent.toLowerCase());
  return !own?.groupChat?.mentionPatterns && config.messages?.groupChat?.mentionPatterns !== undefined;
}

function agentsOf({ agents }: OpenClawConfig): Agent[] {
  const { entries, list = [] } = (agents ?? {}) as { entries?: Record<string, Agent>; list?: Agent[] };
  return entries ? Object.entries(entries).map(([id, agent]) => ({ ...agent, id })) : list;
}
