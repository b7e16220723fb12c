// A page of the manual as the steps that its reader takes.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import markdown from "markdown-it";
import { ROOT } from "../../../scripts/project.ts";

const wordsOf = (line) =>
  execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);

/** Each is a file to save, or a command with the output that the page shows for it. */
export function stepsOf(page) {
  const tokens = markdown().parse(readFileSync(join(ROOT, page), "utf8"), {});
  const steps = [];
  for (const [index, { type, info, content }] of tokens.entries()) {
    if (type !== "fence") continue;
    const file = /^Save this as `(.+)`/.exec(tokens[index - 2].content)?.[1];
    if (file) steps.push({ file, content });
    else if (info === "text") steps.at(-1).shows = content;
    else
      steps.push(
        ...content
          .trim()
          .split("\n")
          .map((line) => ({ line, words: wordsOf(line) })),
      );
  }
  return steps;
}

/** Output as a page shows it, where "…" stands for any lines, and times may differ. */
export function patternOf(shown) {
  const TIME = /\d\d:\d\d:\d\d|(?<=after )[\dms ]+(?=,)/;
  const lineOf = (line) => `^${line.split(TIME).map(RegExp.escape).join(".+")}\n`;
  const lines = shown.trim().split("\n");
  return new RegExp(lines.map((line) => (line === "…" ? "(.*\n)*?" : lineOf(line))).join(""), "m");
}
