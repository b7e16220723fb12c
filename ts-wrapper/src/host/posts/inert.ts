export const WORD_JOINER = "\u2060";
const HOST_TAG =
  /<(?=(?:BEGIN|END)_\w+>>>|\s*\/?\s*(?:system-reminder|previous_response|prompt-data|untrusted-text))/gi;

/**
 * The host reads directives out of outgoing text: `MEDIA:<path>` and Markdown images attach a file, and
 * `[[...]]` tags steer the reply, `[embed]` shows a page, and some tags mark text as the host's own. Troupe
 * quotes models, so an invisible character breaks each one. Code blocks get no exemption, because the host
 * edits the text before it decides where they are.
 */
export function inert(text: string): string {
  return text
    .replace(/[\uE200-\uE202]/g, "") // citation marks, whose later removal could join a directive up again
    .replace(/\bmedia(?=:)/gi, `$&${WORD_JOINER}`)
    .replace(/\[(?=\[\s*(?:reply_to|audio_as_voice)|embed\s)/gi, `[${WORD_JOINER}`)
    .replace(HOST_TAG, `<${WORD_JOINER}`)
    .replace(/[^\n]+/g, (line) => (line.includes("](") ? line.replaceAll("![", `!${WORD_JOINER}[`) : line));
}
