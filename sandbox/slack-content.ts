// What Slack accepts in a message, and how its client shows one.
import type { Button, Content } from "./chat.ts";

/** Slack cuts a longer text short, and does not refuse it. */
const MAX_TEXT = 40_000;

/** A block, one of its elements, or a text object. */
export interface Block {
  type: string;
  text?: string | Block;
  block_id?: string;
  action_id?: string;
  value?: string;
  elements?: Block[];
  accessory?: Block;
}

export interface Layout {
  text: string;
  blocks?: Block[];
}

/** Its message is Slack's code for the error. */
export class SlackError extends Error {}

/** Throws what Slack refuses. */
export function layoutOf({ text = "", blocks = [] }: Partial<Layout>): Layout {
  if (!text && blocks.length === 0) throw new SlackError("no_text");
  if (blocks.length > 50 || !blocks.every(isValid)) throw new SlackError("invalid_blocks");
  const named = blocks.map((block, index) => ({ block_id: `block${index}`, ...block }));
  return { text: text.slice(0, MAX_TEXT), blocks: named.length > 0 ? named : undefined };
}

/** Where there are blocks, `text` is only for the notification. */
export function contentOf({ text, blocks }: Layout, nameOf: (userId: string) => string | undefined): Content {
  const written = blocks ? blocks.flatMap(textsOf).join("\n") : text;
  const buttons = (blocks ?? []).flatMap(({ block_id, ...block }) =>
    buttonsOf(block).map((button): Button => ({
      label: unescape(textOf(button)),
      data: JSON.stringify({ ...button, block_id }),
    })),
  );
  const linked = written
    .replace(/<@(\w+)>/g, (_, id: string) => `@${nameOf(id) ?? id}`)
    .replace(/<(?:[^<>|]*\|)?([^<>]*)>/g, "$1");
  return { text: unescape(linked), buttons };
}

/** What Slack does to the words that a person types. */
export function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function unescape(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function isValid(block: Block): boolean {
  const { type, elements = [] } = block;
  const buttons = buttonsOf(block);
  const fits = (count: number, most: number): boolean => count >= 1 && count <= most;
  const isButtonValid = ({ action_id = "", value = "", ...button }: Block): boolean =>
    fits(textOf(button).length, 75) && action_id.length <= 255 && value.length <= 2000;
  if (!buttons.every(isButtonValid)) return false;
  if (new Set(buttons.map(({ action_id }) => action_id)).size < buttons.length) return false;
  if (type === "section") return fits(textOf(block).length, 3000);
  if (type === "header") return fits(textOf(block).length, 150);
  if (type === "markdown") return fits(textOf(block).length, 12_000);
  if (type === "actions") return fits(elements.length, 25);
  return type !== "context" || fits(elements.length, 10);
}

function buttonsOf({ elements = [], accessory }: Block): Block[] {
  return [elements, accessory ?? []].flat().filter(({ type }) => type === "button");
}

function textOf({ text = "" }: Block): string {
  return typeof text === "string" ? text : textOf(text);
}

function textsOf(block: Block): string[] {
  if (block.type === "actions") return [];
  return block.text ? [textOf(block)] : (block.elements ?? []).flatMap(textsOf);
}
