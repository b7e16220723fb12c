// What a person sees of a message that a bot sends to Feishu, and which messages Feishu refuses.
import type { Account, Button, Content } from "./chat.ts";
import { ApiError, memberOf, nameOf } from "./feishu-tenant.ts";

interface Element {
  tag: string;
  content?: string;
  text?: string | { content: string };
  user_id?: string;
  user_name?: string;
  behaviors?: { type: string; value?: object }[];
}

export interface Card {
  schema?: string;
  config?: { update_multi?: boolean };
  body?: { elements?: Element[] };
}

/** Stands for a mention of everyone, so that a test can tell one from the words "@all". */
export const EVERYONE = "[mention of everyone]";

const MAX_TEXT_BYTES = 150 * 1024;
const MAX_RICH_BYTES = 30 * 1024;
const MAX_ELEMENTS = 200;
const MAX_TABLES = 5;
const CODE = /(^ {0,3}```[^]*?^ {0,3}```|`[^`\n]+`)/m;
const MENTION = /<at\s+(?:user_)?id=["']?([\w-]+)["']?\s*>([^<]*)<\/at>/g;
/** The tags that a card obeys, and so does not show. */
const CARD_TAG = /<\/?(?:font|text_tag|a|link|person|local_datetime|number_tag|audio|raw|br|hr)\b[^<>]*>/g;
const TABLE_RULE = /^ *\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$/gm;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"' };

export function contentOf(type: string, json: string, app: Account): Content {
  if (Buffer.byteLength(json) > (type === "text" ? MAX_TEXT_BYTES : MAX_RICH_BYTES))
    throw new ApiError(230025, "The length of the message content reaches its limit.");
  const content = JSON.parse(json) as Card & { text?: string; zh_cn?: { content: Element[][] } };
  if (type === "interactive") return cardContent(content, app);
  if (type === "text") return { text: withMentions(content.text ?? "", app), buttons: [] };
  const lines = content.zh_cn?.content.map((line) => line.map((part) => postText(part, app)).join(""));
  return { text: lines?.join("\n") ?? "", buttons: [] };
}

function postText({ tag, text, user_id = "", user_name = "" }: Element, app: Account): string {
  if (tag === "at") return `${mention(user_id, app) ?? `@${user_name}`} `;
  return typeof text === "string" ? markdown(text, (prose) => withMentions(prose, app)) : "";
}

function cardContent({ schema, body }: Card, app: Account): Content {
  const elements = body?.elements ?? [];
  if (schema !== "2.0") throw badCard("the fake reads only schema 2.0");
  if (elements.length > MAX_ELEMENTS) throw badCard("element exceeds the limit");
  const unknown = elements.find(({ tag }) => !["markdown", "button", "hr"].includes(tag));
  if (unknown) throw badCard(`unsupported tag ${unknown.tag}`);
  let tables = 0;
  const shown = (prose: string): string => {
    tables += prose.match(TABLE_RULE)?.length ?? 0;
    if (tables > MAX_TABLES) throw badCard("card table number over limit");
    if (/!\[[^\]]*\]\((?!img_)/.test(prose)) throw badCard("card contains invalid image keys");
    return prose.replace(CARD_TAG, "").replace(MENTION, (_, id: string) => {
      const name = mention(id, app);
      if (!name) throw badCard("there is an invalid user resource (at/person) in your card");
      return name;
    });
  };
  const texts = elements.flatMap(({ content }) => (content ? markdown(content, shown) : []));
  return { text: texts.join("\n\n"), buttons: elements.flatMap(buttonOf) };
}

function buttonOf({ tag, text, behaviors }: Element): Button[] {
  if (tag !== "button" || typeof text !== "object") return [];
  const value = behaviors?.find(({ type }) => type === "callback")?.value;
  return [{ label: text.content, data: JSON.stringify(value ?? {}) }];
}

/** As in CommonMark, code has neither tags nor entities. */
function markdown(text: string, shown: (prose: string) => string): string {
  const read = (prose: string): string =>
    shown(prose)
      .replace(/ {2}$/gm, "")
      .replace(
        /\\([!-/:-@[-`{-~])|&(lt|gt|amp|quot);/g,
        (_, escaped?: string, name: string = "") => escaped ?? ENTITIES[name] ?? "",
      );
  return text
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? part : read(part)))
    .join("");
}

/** Outside a card, an id that the app does not know mentions nobody. */
function withMentions(text: string, app: Account): string {
  return text.replace(MENTION, (_, id: string, name: string) => mention(id, app) ?? `@${name}`);
}

function mention(id: string, app: Account): string | undefined {
  const member = memberOf(id, app);
  return id === "all" ? EVERYONE : member && `@${nameOf(member)}`;
}

function badCard(why: string): ApiError {
  return new ApiError(230099, `Failed to create card content, ext=${why}`);
}
