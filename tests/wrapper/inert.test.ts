import assert from "node:assert/strict";
import { test } from "node:test";
import { inert } from "../../ts-wrapper/src/host/posts/inert.ts";

const DIRECTIVE = /media:|\[\[\s*(reply_to|audio_as_voice)|!\[.*\]\(/i;

test("directives are broken, and still read the same", () => {
  for (const text of [
    "MEDIA:./chart.png",
    "see\n  media: chart.png",
    "```\nMEDIA:chart.png\n```",
    "![chart](chart.png) and ![map](map.png)",
    "[[reply_to_current]] hello",
    "[[ Reply_To: 7 ]]",
    "[[audio_as_voice]]",
  ]) {
    assert.match(text, DIRECTIVE);
    assert.doesNotMatch(inert(text), DIRECTIVE);
    assert.equal(inert(text).replaceAll("\u2060", ""), text);
  }
});

test("a citation mark cannot hide a directive", () => {
  assert.equal(inert("MED\uE200IA:chart.png"), "MEDIA\u2060:chart.png");
});

test("other text is unchanged", () => {
  for (const text of [
    "",
    "multimedia: yes",
    "vec![1, 2]",
    "[[1, 2], [3]]",
    "[a link](page.html)",
    "日本語 🎭",
  ])
    assert.equal(inert(text), text);
});
