import assert from "node:assert/strict";
import { markOf } from "../support/chats-model.ts";
import { askedAbout, testIn } from "../support/chats-room.ts";

const UNADDRESSED = { mention: undefined };

/** Resolves when all three have answered, and gives the bots in the order in which they did. */
async function everyoneAnswers(room, text, speech = UNADDRESSED) {
  const { mark } = await room.ask(text, speech);
  await Promise.all(
    ["main", "rex", "nova"].map((agent) => room.posted(new RegExp(`${agent} answers ${mark}`))),
  );
  return { mark, bots: room.posts.filter((post) => post.text.includes(mark)).map(({ account }) => account) };
}

async function oneAnswers(room) {
  // No bot is asked twice running: the host can fail a message that comes as its last reply goes out.
  const cases = [
    ["What time is it?", UNADDRESSED, "main"],
    ["Nova, is Rex right?", UNADDRESSED, "nova"],
    ["Any news?", { ...UNADDRESSED, from: "friend" }, "main"],
    ["And why is that?", UNADDRESSED, "nova"],
    ["Is Nova right?", { mention: "rex" }, "rex"],
  ];
  const marks = [];
  for (const [text, speech] of cases) marks.push((await room.ask(text, speech)).mark);
  // A bot takes a room's messages in order, so once each has answered this, none has an earlier one left.
  await everyoneAnswers(room, "everyone, are you there?");
  assert.deepEqual(
    cases.map(([text], index) => [text, ...askedAbout(marks[index])]),
    cases.map(([text, , agent]) => [text, agent]),
  );
  // The host says this when a message comes within a moment of its last reply.
  const posts = room.posts.map(({ text }) => text).filter((text) => !text.startsWith("I couldn’t confirm"));
  assert.equal(posts.length, cases.length + 3, posts.join("\n"));
}

async function inOrder(room) {
  const { mark, bots } = await everyoneAnswers(room, "What next?", { mention: "rex" });
  assert.deepEqual(bots, ["rex", "aria", "nova"]);
  const last = room.calls.findLast((call) => markOf(call) === mark);
  assert.match(last.prompt, /Rex, .*"rex answers[^]*Aria, .*"main answers/);
}

export function chatTurnsSuite(chat) {
  const kinds = ["channel", "thread"];
  testIn(
    chat,
    { usual: "channel", kinds, mode: "single" },
    "of three bots, one answers each message",
    oneAnswers,
  );
  testIn(
    chat,
    { usual: "thread", on: ["discord"], kinds, mode: "ordered" },
    "three bots answer in order, and are briefed",
    inOrder,
  );
}
