// How much fits in one post, once the host has spelled it for the platform.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { convertMarkdownTables, markdownToIR } from "openclaw/plugin-sdk/text-chunking";
import { settingOf } from "../chat/channel-settings.ts";
import { platformOf, type Spelling } from "../chat/platforms.ts";
import { asWritten } from "./as-written.ts";
import type { Fits } from "./split.ts";

export interface Room {
  chars: number;
  lines: number;
  bytes: number;
}

/** The host splits a command's reply by its own rules. A post tells it not to. */
export type Use = "post" | "reply" | "edit";

/** The most that the host adds, in characters. */
const GROWTH = { style: 26, link: 16, fileName: 13, mention: 22 };
/** For what the estimate overlooks. */
const SHARE = 0.97;

/** `pluginChars` is what the channel's plugin says, for a platform that Troupe does not know. */
export function roomIn(
  cfg: OpenClawConfig,
  { channel, account }: { channel: string; account?: string },
  use: Use,
  pluginChars = Infinity,
): Room {
  const { postChars = pluginChars, replyLines, editBytes } = platformOf(channel);
  const limit = (key: string): number | undefined => {
    const value = settingOf(cfg, channel, account)(key);
    return typeof value === "number" && value > 0 ? value : undefined;
  };
  if (use === "edit") return { chars: postChars, lines: Infinity, bytes: editBytes ?? Infinity };
  return {
    chars: Math.min(postChars, limit("textChunkLimit") ?? Infinity),
    lines: limit("maxLinesPerMessage") ?? (use === "reply" ? replyLines : undefined) ?? Infinity,
    bytes: Infinity,
  };
}

export function fitsIn({ chars, lines, bytes }: Room, channel: string): Fits {
  return (text) => {
    if (text.length > chars || text.split("\n").length > lines) return false;
    const spelled = asWritten(text, channel);
    const size = renderedSize(spelled, platformOf(channel).spelling);
    return size <= chars * SHARE && size + Buffer.byteLength(spelled) - spelled.length <= bytes * SHARE;
  };
}

function renderedSize(markdown: string, spelling: Spelling): number {
  if (spelling !== "html" && spelling !== "mrkdwn") {
    const { length } = convertMarkdownTables(markdown, "code");
    return Math.max(length, markdown.length) + count(markdown, /(?<![\w<])@\w/g) * GROWTH.mention;
  }
  const options = { linkify: true, enableSpoilers: true, headingStyle: "bold", tableMode: "code" } as const;
  const { text, styles, links } = markdownToIR(markdown, options);
  const addresses = links.reduce((sum, { href }) => sum + escapedSize(href) + GROWTH.link, 0);
  const languages = (markdown.match(/^\s*(?:```|~~~)+\S+/gm) ?? []).join("").length * 6;
  const files = spelling === "html" ? count(text, /\w\.[a-z]{2}\b/gi) * GROWTH.fileName : 0;
  const size = escapedSize(text) + styles.length * GROWTH.style + addresses + languages + files;
  return Math.max(size, markdown.length);
}

function escapedSize(text: string): number {
  return text.length + count(text, /[&<>]/g) * "amp;".length;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
