import assert from "node:assert/strict";
import { test } from "node:test";
import { excerptOf } from "../../ts-wrapper/src/host/tools/excerpt.ts";

test("an excerpt holds only what was said", () => {
  const context = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>secret<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";
  const messages = [
    { role: "system", content: "secret" },
    { role: "user", content: `${context}\nHello` },
    { role: "user", content: "secret", display: false },
    { role: "assistant", content: [{ type: "thinking", text: "secret" }, { type: "toolCall" }] },
    { role: "toolResult", content: [{ type: "text", text: "secret" }] },
    { role: "custom", content: "secret" },
    { role: "assistant", content: [{ type: "text", text: "Hi" }] },
  ];
  assert.deepEqual(excerptOf(messages, 1_000), [
    { role: "user", text: "Hello" },
    { role: "assistant", text: "Hi" },
  ]);
});

test("an excerpt keeps the latest words, and fits as JSON whatever they are", () => {
  const messages = ["first", '"quoted"\n\u0001😀'.repeat(9), "last"].map((content) => ({
    role: "user",
    content,
  }));
  for (let limit = 2; limit < 400; limit++) {
    const json = JSON.stringify(excerptOf(messages, limit));
    assert.ok(json.length <= limit && !json.includes("\\ud"), `${limit}: ${json}`);
  }
  const [cut, last, ...rest] = excerptOf(messages, 100);
  assert.match(cut.text, /^….*😀$/su);
  assert.deepEqual([last.text, rest], ["last", []]);
  assert.equal(excerptOf(messages, 400).length, 3);
});
