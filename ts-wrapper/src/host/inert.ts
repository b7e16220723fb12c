const WORD_JOINER = "\u2060";

/**
 * The host reads directives out of outgoing text: `MEDIA:<path>` and Markdown images attach a file, and
 * `[[...]]` tags steer the reply. Troupe quotes models, so an invisible character breaks each one. Code
 * blocks get no exemption, because the host edits the text before it decides where they are.
 */
export function inert(text: string): string {
  return text
    .replace(/[\uE200-\uE202]/g, "") // citation marks, whose later removal could join a directive up again
    .replace(/\bmedia(?=:)/gi, `$&${WORD_JOINER}`)
    .replace(/\[(?=\[\s*(?:reply_to|audio_as_voice))/gi, `[${WORD_JOINER}`)
    .replace(/[^\n]+/g, (line) => (line.includes("](") ? line.replaceAll("![", `!${WORD_JOINER}[`) : line));
}
