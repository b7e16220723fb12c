// Reads the mentions in a message, in each of the forms that the host's channels write them.

export interface Mention {
  /** The id, the name, or both. */
  names: string[];
  start: number;
  end: number;
}

const WORD = String.raw`[\p{L}\p{N}_]`;
/** Slack's channel puts the name after the id. A name may have brackets of its own. */
const TAGGED = String.raw`<@!?(?<id>\w+)(?:\|[^>]{0,100})?>(?: \((?:[^()\n]|\([^()\n]*\)){1,100}\))?`;
const FEISHU = String.raw`<at user_id="(?<openId>[^"]{1,100})">(?<shown>[^<]{0,200})</at>`;
const SLACK_CROWD = String.raw`<!(?<crowd>here|channel|everyone)(?:\|[^>]{0,100})?>`;
const CROWDS = ["all", "_all", "here", "channel", "everyone"];

/** A name with a space or a symbol in it is read whole only if it is `known`. An e-mail address is no mention. */
export function mentionsIn(text: string, known: string[]): Mention[] {
  const longestFirst = known.toSorted((a, b) => b.length - a.length).map(asPattern);
  const anyWord = `${WORD}+(?:[.-]${WORD}+)*`;
  const names = [...longestFirst.map((name) => `${name}(?![.-]?${WORD})`), anyWord].join("|");
  const forms = [TAGGED, FEISHU, SLACK_CROWD, `(?<!${WORD})@(?<name>${names})`];
  return [...text.matchAll(new RegExp(forms.join("|"), "giu"))].map(({ 0: whole, index, groups = {} }) => ({
    names: Object.values(groups).filter(Boolean),
    start: index,
    end: index + whole.length,
  }));
}

export function isCrowd({ names }: Mention): boolean {
  return CROWDS.includes(names[0]?.toLowerCase() ?? "");
}

/** The mentions that the text opens with, and what follows them. */
export function splitOpening(text: string, known: string[]): { opening: Mention[]; rest: string } {
  const opening: Mention[] = [];
  let rest = text;
  for (const mention of mentionsIn(text, known)) {
    if (/[^\s,:]/.test(text.slice(opening.at(-1)?.end ?? 0, mention.start))) break;
    // Such as the package @types/node.
    if (text[mention.start] === "@" && text[mention.end] === "/") break;
    opening.push(mention);
    rest = text.slice(mention.end);
  }
  return { opening, rest: rest.replace(/^[\s,:]+/, "") };
}

function asPattern(name: string): string {
  return name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
