import assert from "node:assert/strict";
import { test } from "node:test";
import { poll } from "../../../sandbox/poll.ts";
import { viaTeam } from "../support/chats-model.ts";
import { newRoom, testIn } from "../support/chats-room.ts";
import { finish } from "../support/script.ts";

const numbered = (count, lineOf) => Array.from({ length: count }, (_, index) => lineOf(index));
const paragraphs = (count, word) =>
  numbered(
    count,
    (index) => `Paragraph ${word} ${index} begins.${" It goes on a while.".repeat(9)}\nIt ends.`,
  );
const CODE = `\`\`\`\n${numbered(30, (index) => `    total += rows[${index}] * 2; // row ${index}`).join("\n")}\n\`\`\``;

/** Too long for one post anywhere, and short of three on Discord. Each platform's limit falls inside a code block. */
const PIECES = [
  ...paragraphs(5, "one"),
  CODE,
  ...paragraphs(4, "two"),
  CODE.replaceAll("total", "sum"),
  "The end.",
];

function runWithResult(room, result) {
  return room.ask("Write it", { play: viaTeam("errands", (turn) => finish(turn, result)) });
}

const timesIn = (posts, piece) => posts.reduce((sum, { text }) => sum + text.split(piece).length - 1, 0);

async function expectEachPieceOnce(room, pieces) {
  await room.posted(/The end\./);
  const { posts } = room;
  for (const piece of pieces) assert.equal(timesIn(posts, piece), 1, `not once and whole: ${piece}`);
  const holders = pieces.map((piece) => posts.findIndex(({ text }) => text.includes(piece)));
  assert.deepEqual(
    holders,
    holders.toSorted((a, b) => a - b),
  );
  assert.ok(new Set(holders).size > 1, "it was not split");
}

/** A post shows before Troupe is told that it has arrived, and no event marks that moment. */
async function expectNothingUndelivered(room) {
  await poll(
    () => room.command("/team posts", /post/i),
    ({ text }) => !new RegExp(room.place.id, "i").test(text),
  );
}

export function chatPostsSuite(chat) {
  testIn(
    chat,
    { usual: "thread", on: ["telegram"] },
    "a long result is split between paragraphs and around code",
    async (room) => {
      await runWithResult(room, PIECES.join("\n\n"));
      await expectEachPieceOnce(room, PIECES);
    },
  );

  testIn(
    chat,
    { usual: "direct", on: ["telegram"] },
    "a very long result arrives as a file",
    async (room) => {
      const result = paragraphs(100, "many").join("\n\n");
      await runWithResult(room, result);
      const { files, place } = await room.posted((post) => post.files.length > 0);
      assert.equal(files[0].bytes.toString().trim(), result);
      assert.equal(place, room.place);
      assert.equal(timesIn(room.posts, "Paragraph many 99"), 0);
    },
  );
}

export function rateLimitSuite(chat) {
  test(`twelve 429s in a row on ${chat.platform} lose no post and repeat none`, async () => {
    const room = newRoom(chat);
    // The first part gets through, so that a new try could repeat it.
    const pieces = [...paragraphs(20, "before"), "Turned away.", "The end."];
    const refusalsLeft = chat.posts.rateLimit(12, /Turned away/);
    await runWithResult(room, pieces.join("\n\n"));
    await room.posted(/The end\./);
    assert.equal(refusalsLeft(), 0);
    await expectNothingUndelivered(room);
    await expectEachPieceOnce(room, pieces);
  });
}
