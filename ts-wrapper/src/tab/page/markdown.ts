// Markdown as elements. The page may run with the operator's rights, so no text ever becomes HTML.
import markdownIt, { type Token } from "markdown-it";
import { h, type ComponentChild } from "preact";

const parser = markdownIt({ html: false, linkify: true, breaks: true }).disable("reference");
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** The page's own headings come above a text's. */
const HEADINGS: Record<string, string> = { h1: "h3", h2: "h4", h3: "h5", h4: "h6", h5: "h6" };

export function markdown(text: string): ComponentChild[] {
  const tokens = parser.parse(text, {});
  return losesWords(text, tokens) ? [h("p", { class: "prose" }, text)] : nested(tokens.values());
}

/** Markdown drops a link's title, a table's surplus cells and more. People approve what they see here. */
function losesWords(text: string, tokens: Token[]): boolean {
  const wordsOf = (words: string): string[] => words.match(/\p{L}+/gu) ?? [];
  const shown = Map.groupBy(wordsOf(tokens.map(shownOf).join(" ")), (word) => word);
  return wordsOf(parser.utils.unescapeAll(text)).some((word) => !shown.get(word)?.pop());
}

function shownOf(token: Token): string {
  const address = token.info === "auto" ? "" : String(token.attrGet("href") ?? token.attrGet("src") ?? "");
  const [language = ""] = token.type === "fence" ? token.info.trim().split(/\s/) : [];
  const content = token.type === "inline" ? (token.children ?? []).map(shownOf).join(" ") : token.content;
  return `${parser.normalizeLinkText(address)} ${language} ${parser.utils.unescapeAll(content)}`;
}

/** Takes tokens up to the one that closes their parent. */
function nested(tokens: Iterator<Token>): ComponentChild[] {
  const children: ComponentChild[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next())
    children.push(next.value.nesting > 0 ? container(next.value, nested(tokens)) : leaf(next.value));
  return children;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "a") return link(token.attrGet("href"), children);
  if (token.tag === "table") return h("div", { class: "wide", tabIndex: 0 }, h("table", {}, children));
  if (token.tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) }, children);
  return h(HEADINGS[token.tag] ?? token.tag, {}, children);
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return nested((token.children ?? []).values());
    case "code_inline":
      return h("code", {}, token.content);
    case "fence":
    case "code_block":
      return h("pre", { tabIndex: 0 }, h("code", {}, token.content));
    case "softbreak":
    case "hardbreak":
    case "hr":
      return h(token.tag, {});
    // Fetching an image would tell its server who read what.
    case "image":
      return link(token.attrGet("src"), [`Image: ${token.content || "untitled"}`]);
    default:
      return token.content;
  }
}

/** Any other address would lead into the Control UI, or to a program on the reader's machine. */
function link(address: string | number | null, children: ComponentChild[]): ComponentChild {
  const href = String(address ?? "");
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return href ? [children, ` (${href})`] : children;
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
}
