// Finds the commands on a page of the manual, and checks the output that it shows for one.
import assert from "node:assert/strict";

/** What a reader might put for each placeholder. They fit `openSample`. */
const SAMPLES = {
  RUN: "r0001",
  TASK: "t0001",
  ID: "t0001",
  TEAM: "research",
  MEMBER: "coder",
  AGENT: "coder",
  CONFIG: "examples/pipeline.json",
  AGE: "30d",
  NUMBER: "1",
  STARTER: "research",
  NAME: "coder",
};
const PLACEHOLDER = /<[\w .-]+>|\b[A-Z]{2,}\b/g;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

/** Leaves out what is optional in a usage line, and fills in the rest. */
function filledIn(usage) {
  return usage
    .replace("TEAM/MEMBER", "product/coder")
    .replaceAll(/ \[[^\]]*\](?:\.\.\.)?| …| or [A-Z]+\b/g, "")
    .replaceAll(PLACEHOLDER, (name) => SAMPLES[name.replaceAll(/[<>]/g, "").toUpperCase()] ?? "word");
}

/** The words of each command in a line of shell, without variables, redirections and comments. */
function splitShell(line) {
  const commands = [[]];
  const words = line.replace(/^\w+=\$\((.*)\)$/, "$1").match(WORD) ?? [];
  for (let word; (word = words.shift()) && !word.startsWith("#");) {
    if (/^(\||&&|\|\||;)$/.test(word)) commands.push([]);
    else if (/^\d?[<>]+$/.test(word)) words.shift();
    else if (commands.at(-1).length > 0 || !/^\w+=/.test(word))
      commands.at(-1).push(word.replaceAll(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return commands.filter((command) => command.length > 0);
}

function linesOf({ kind, text }) {
  const lines = text.replaceAll("\\\n", " ").trim().split("\n");
  if (kind === "sh") return lines.map((line) => ({ line }));
  if (kind === "chat" || kind === "text")
    return lines.filter((line) => /^\/(team|agent)\b/.test(line)).map((line) => ({ line }));
  if (kind !== "console") return [];
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => ({ line: part.split("\n", 1)[0], shows: part.slice(part.indexOf("\n") + 1) }));
}

/**
 * Each has the `words` after `program`. One in a sentence `isMention`, and may leave out its arguments.
 * One that `isUsage` had placeholders. One in a `console` block has the output that it `shows`.
 */
export function commandsOn(page, program) {
  const mentions = page.spans.map((line) => ({ line, isMention: true }));
  const start = program.split(" ");
  return [...page.blocks.flatMap(linesOf), ...mentions].flatMap(({ line, ...rest }) => {
    const filled = rest.isMention ? filledIn(line) : line;
    return (line.startsWith("/") ? [filled.split(" ")] : splitShell(filled))
      .map(([first, ...words]) => [first.replace(/^.*bin\/troupe$/, "troupe"), ...words])
      .filter((words) => start.every((word, at) => words[at] === word))
      .map((words) => ({ ...rest, text: line, isUsage: filled !== line, words: words.slice(start.length) }));
  });
}

/** A line of `…` stands for any lines. Clock times and durations may differ. */
export function assertShows(printed, shown) {
  const timeless = (text) => text.replaceAll(/\d\d:\d\d:\d\d|(?<=after )[\dms ]+/g, "TIME").trim();
  const pattern = timeless(shown)
    .split("\n")
    .map((line) => (line === "…" ? "(?:.*\n)*?" : `${RegExp.escape(line)}\n`));
  assert.match(`${timeless(printed)}\n`, new RegExp(`^${pattern.join("")}$`));
}
