// Spells a text so that the host, which takes it for a model's reply and cleans it up, shows it as written.
import { findCodeRegions, sanitizeAssistantVisibleText } from "openclaw/plugin-sdk/text-chunking";
import { platformOf, type Spelling } from "../chat/platforms.ts";
import { inert, WORD_JOINER } from "./inert.ts";

/** What the host takes for a model's thoughts, tool calls and control tokens, and deletes on every channel. */
const MODEL_MARKUP =
  /<(?=[|｜]|\s*(?:\/\s*)?(?:\w+:)?(?:(?:ant)?think|thought|reasoning|internal|final|details|summary|relevant[-_]mem|tool_|function|invoke|parameter))|\[(?=\s*(?:\/\s*)?tool[ _:]|historical context)/gi;
const TAG = /<(?=\/?[a-z])/gi;
/** The host makes formatting of these even from entities. */
const TELEGRAM_TAG = /<(?=\/?(?:[abisu]|strong|em|ins|strike|del|code|pre|span|blockquote|tg-\w+)[\s/>])/gi;
/** Where one of Slack's commands could open, once the Markdown after it is gone. Not a person's mention. */
const SLACK_TOKEN = /(?:<|&lt;|&#0*60;|&#x0*3c;)(?![\s\p{L}\p{N}/=\u200b\u2060]|@[UW]\w+>)/giu;
/** A hand-off's mention of a bot. The app that posts it knows that bot by another id, and a card would be refused. */
const FEISHU_MENTION = /<at user_id="ou_[\w-]+">([^<>]*)<\/at>/g;
/** A card is refused for an image. The host takes a whole text for a card's JSON, or for a picture's path. */
const CARD_MARKUP = /!(?=\[)|^\s*(?=\{|(?:[a-z]:)?[\\/]\S+\s*$)/gi;
const ROLE = "(?:system|user|assistant|developer|human|tool)";
const ROLE_HEADER = new RegExp(
  `(?<=^[ \\t#*_>+\\-\\u200b-\\u200f\\u2060\\ufeff]{0,12})(?:(?:\\[[^\\]\`\\n]{1,160}\\] ?)?${ROLE} ?(?:\\[[^\\]\`\\n]{1,160}\\])?(?:[:：]|(?=[*_]{1,3}[:：]))|[[<]${ROLE}(?: message)?[\\]>])`,
  "gim",
);

const broken = (text: string, pattern: RegExp): string => text.replace(pattern, `$&${WORD_JOINER}`);
/** An entity arrives as the character itself, so the text can be copied. A backslash must not escape it. */
const asEntities = (text: string): string =>
  text.replace(
    /(?<!\\)(\\*)(<|&(?=#?\w+;))/g,
    (_, slashes: string, mark) => slashes + slashes + (mark === "<" ? "&lt;" : "&amp;"),
  );

/** What a channel needs outside code. */
const SPELLINGS: Record<Spelling, (prose: string) => string> = {
  "broken-tags": (prose) => broken(prose, TAG),
  cards: (prose) => broken(broken(prose.replace(FEISHU_MENTION, "@$1"), TAG), CARD_MARKUP),
  html: (prose) => asEntities(broken(prose, TELEGRAM_TAG)),
  entities: asEntities,
  mrkdwn: (prose) => broken(prose, SLACK_TOKEN),
  verbatim: (prose) => prose,
  // A transcript shows every post as the agent's, so a line must not pass for the start of another's message.
  transcript: (prose) => prose.replace(ROLE_HEADER, "`$&`"),
};

/** For a notice, or a line of a hand-off. */
export function asWritten(text: string, channel: string): string {
  return spelled(text, platformOf(channel).spelling);
}

/** For the reply to a message, such as a command. */
export function replyAsWritten(text: string, channel: string): string {
  const { spelling, replySpelling = spelling } = platformOf(channel);
  return spelled(text, replySpelling);
}

function spelled(text: string, spelling: Spelling): string {
  const spell = SPELLINGS[spelling];
  return outsideCode(inert(text), (prose) => spell(broken(prose, MODEL_MARKUP)).replace(/.+/g, keptLine));
}

/** The host drops a line that reads like the trace of a tool, such as "📝 Edit: the README". */
function keptLine(line: string): string {
  return line.trim() && !sanitizeAssistantVisibleText(line) ? WORD_JOINER + line : line;
}

/** The host leaves code alone, and people copy it. */
function outsideCode(text: string, edit: (prose: string) => string): string {
  let [edited, done] = ["", 0];
  // A tag can hide the code that follows it, but no tag will be left.
  for (const { start, end } of findCodeRegions(text.replaceAll("<", "‹"))) {
    edited += edit(text.slice(done, start)) + text.slice(start, end);
    done = end;
  }
  return edited + edit(text.slice(done));
}
