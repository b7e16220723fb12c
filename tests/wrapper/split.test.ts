import assert from "node:assert/strict";
import { test } from "node:test";
import { shortened, split } from "../../ts-wrapper/src/host/posts/split.ts";

const within = (limit) => (text) => text.length <= limit;
const lines = (...all) => all.join("\n");

test("a text is cut between paragraphs, though more of its lines would fit", () => {
  const [first, second] = [lines("one one", "two two"), lines("three", "four four four")];
  assert.deepEqual(split(`${first}\n\n${second}`, within(25)), [first, second]);
});

test("a paragraph that is too long is cut between lines, and begins in the post before", () => {
  const text = lines("Result:", "", "- apples", "- pears", "- plums", "- figs");
  assert.deepEqual(split(text, within(26)), [
    lines("Result:", "", "- apples", "- pears"),
    lines("- plums", "- figs"),
  ]);
});

test("a code block that fits in a post stays whole, with its empty lines", () => {
  const code = lines("```js", "a();", "", "b();", "```");
  assert.deepEqual(split(lines("Run this:", code, "Then wait."), within(24)), [
    "Run this:",
    code,
    "Then wait.",
  ]);
});

test("a longer one is closed and reopened with its own fence and language", () => {
  const text = lines("````md", "```", "  one", "```", "  two", "````");
  assert.deepEqual(split(text, within(25)), [
    lines("````md", "```", "  one", "```", "````"),
    lines("````md", "  two", "````"),
  ]);
});

test("a block in a list is reopened without the list's indent", () => {
  const text = lines("- a", "    ```", "    one", "      two", "    ```");
  assert.deepEqual(split(text, within(28)), [
    lines("- a", "    ```", "    one", "    ```"),
    lines("```", "  two", "```"),
  ]);
});

test("a table's head is repeated", () => {
  const head = lines("| a | b |", "|---|---|");
  assert.deepEqual(split(lines(head, "| 1 | 2 |", "| 3 | 4 |"), within(30)), [
    lines(head, "| 1 | 2 |"),
    lines(head, "| 3 | 4 |"),
  ]);
});

test("only a line that is longer than a post is cut: at a space, or else between whole characters", () => {
  assert.deepEqual(split("alpha beta gamma delta", within(12)), ["alpha beta", "gamma delta"]);
  const family = "👨‍👩‍👧";
  assert.deepEqual(split(family.repeat(3), within(20)), [family.repeat(2), family]);
  assert.deepEqual(split(lines("```", "abcdefgh", "```"), within(13)), ["```\nabcde\n```", "```\nfgh\n```"]);
});

test("whatever the text, every part fits and no word is lost, repeated or moved", () => {
  let seed = 1;
  const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  const shapes = ["", "", "```", "```js", "~~~", "  ```", "> ```", "|-|-|", "| | |", "- W", "W", "W W W"];
  for (let round = 0; round < 2_000; round++) {
    let count = 0;
    const line = () => (below(12) ? shapes[below(shapes.length)] : "W ".repeat(below(40)));
    const text = Array.from({ length: below(40) }, line)
      .join("\n")
      .replaceAll("W", () => `w${count++}`);
    const limit = 30 + below(60);
    const parts = split(text, within(limit));
    assert.ok(parts.every(within(limit)), JSON.stringify([text, limit]));
    assert.deepEqual(parts.join("\n").match(/w\d+/g), text.match(/w\d+/g), JSON.stringify([text, limit]));
  }
});

test("a limit that nothing meets loses nothing", () => {
  assert.deepEqual(
    split("ab\ncd", () => false),
    ["ab\ncd"],
  );
});

test("an edit that is too long keeps its start and its last paragraph", () => {
  const text = lines("one", "two", "three", "four", "five", "", "Ann won.");
  assert.equal(shortened(text, within(22)), lines("one", "two", "…", "", "Ann won."));
  assert.equal(shortened(text, within(99)), text);
});

test("a block that opens on the line of a list's marker is a block", () => {
  const text = lines("1. ```js", "   one();", "   two();", "   ```", "", "Then wait.", "", "Then stop.");
  assert.deepEqual(split(text, within(26)), [
    lines("1. ```js", "   one();", "   ```"),
    lines("```js", "two();", "```"),
    lines("Then wait.", "", "Then stop."),
  ]);
});
