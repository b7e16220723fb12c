// The host must find nothing left to split in a part, once it has spelled it for the platform.
import assert from "node:assert/strict";
import { test } from "node:test";
import { markdownToTelegramChunks } from "../../node_modules/openclaw/dist/extensions/telegram/api.js";
import { asWritten } from "../../ts-wrapper/src/host/posts/as-written.ts";
import { fitsIn, roomIn } from "../../ts-wrapper/src/host/posts/room.ts";
import { split } from "../../ts-wrapper/src/host/posts/split.ts";

const many = (line) => Array.from({ length: 200 }, (_, index) => line(index)).join("\n");
const partsOn = (channel, text, settings, use = "post") =>
  split(
    text,
    fitsIn(roomIn({ channels: { [channel]: settings } }, { channel, account: "rex" }, use), channel),
  );

const GROWING = {
  signs: many((n) => `${n}: a < b && c > d <b> <div>`),
  styles: many((n) => `- \`t${n}\` **is** _done_ ~~now~~ ||so||`),
  files: many((n) => `Edit a${n}.md b.py c.sh and d.rs`),
  links: many((n) => `https://example.com/${n}?a=1&b=2 example.org [x](https://example.com/y)`),
  code: `\`\`\`html\n${many((n) => `<p>&nbsp;${n}</p>`)}\n\`\`\``,
  blocks: many((n) => `\`\`\`typescript\n${n}\n\`\`\`\n> quoted\n`),
  table: `| ${"wide ".repeat(20)}| b |\n|-|-|\n${many((n) => `| ${n} | x |`)}`,
};

for (const [name, text] of Object.entries(GROWING)) {
  test(`Telegram's markup takes no part with ${name} past the limit`, () => {
    for (const textChunkLimit of [4000, 700]) {
      for (const part of partsOn("telegram", text, { textChunkLimit })) {
        const chunks = markdownToTelegramChunks(asWritten(part, "telegram"), textChunkLimit, {
          tableMode: "code",
        });
        assert.equal(chunks.length, 1, part);
      }
    }
  });
}

test("an account's own limits come before the channel's, and the platform's before both", () => {
  const text = many((n) => `line ${n} of a long text`);
  const longest = (settings) => Math.max(...partsOn("discord", text, settings).map(({ length }) => length));
  assert.ok(longest({ textChunkLimit: 9000 }) <= 2000);
  const own = longest({ textChunkLimit: 100, accounts: { rex: { textChunkLimit: 500 } } });
  assert.ok(own > 400 && own <= 500, `${own}`);
});

test("Discord's lines are counted for a reply, and for a post only if the config sets a limit", () => {
  const counts = (...args) =>
    partsOn("discord", "x\n".repeat(19) + "x", ...args).map((part) => part.split("\n").length);
  assert.deepEqual(
    [counts({}), counts({}, "reply"), counts({ maxLinesPerMessage: 12 })],
    [[20], [17, 3], [12, 8]],
  );
});

test("an edit on Slack is measured in bytes", () => {
  const fits = fitsIn(roomIn({}, { channel: "slack" }, "edit"), "slack");
  assert.deepEqual([fits("a".repeat(1500)), fits("字".repeat(1500))], [true, false]);
});
