import assert from "node:assert/strict";
import { readAttached } from "../support/chats-model.ts";
import { askedAbout, modeForFiles, testIn } from "../support/chats-room.ts";
import { newTable, TABLE_NAME, totalOf } from "../support/chats-tables.ts";

/** Aria hands the table to Rex, who hands it on to Nova, who adds it up. */
function relay(turn) {
  const handoff = (args) => ({ call: "team_handoff", args });
  const to = { main: "rex", rex: "nova" }[turn.model];
  // Any more than a receipt would be a result of Rex's, who might then be the last to finish.
  if (turn.model === "rex" && turn.step > 0) return { say: "Sent to Nova." };
  if (to) return turn.step === 0 ? handoff({ action: "send", to, task: `Add up ${turn.mark}` }) : undefined;
  if (turn.step === 0) return readAttached(turn, TABLE_NAME);
  if (turn.step === 1)
    return handoff({ action: "finish", result: `In all ${totalOf(turn.toolResults[0])}.` });
}

async function throughThreeBots(room) {
  const { file, total } = newTable();
  const { mark } = await room.ask("Have this added up", { file, play: relay });
  assert.match((await room.posted(/\[FINISH\]/)).text, new RegExp(`In all ${total}\\.`));
  assert.deepEqual(askedAbout(mark), ["main", "rex", "nova"]);

  const lines = room.posts.filter(({ text }) => /^\[[A-Z]+\]/.test(text));
  const posters = room.isDirect ? Array(5).fill("aria") : ["aria", "rex", "rex", "nova", "nova"];
  assert.deepEqual(
    lines.map(({ account }) => account),
    posters,
  );
  assert.deepEqual(
    lines.map(({ text }) => /\w+/.exec(text)[0]),
    ["HANDOFF", "ACK", "HANDOFF", "ACK", "FINISH"],
  );
  for (const { place } of lines) assert.equal(place, room.place);
  if (!room.isDirect) assert.match(lines[0].text, /^\[HANDOFF\] @rex/i);
}

/** Stops a hand-off while Rex is in his turn, after `meanwhile` has failed to. */
async function stopped(room, stop, meanwhile) {
  const [begun, over] = [Promise.withResolvers(), Promise.withResolvers()];
  const play = (turn) => {
    if (turn.model === "main") return relay(turn);
    begun.resolve();
    return over.promise;
  };
  try {
    await Promise.all([room.ask("Have this added up", { play }), begun.promise]);
    await meanwhile?.();
    const since = room.chat.posts.entries.length;
    stop();
    await room.posted(/\[ERROR\].*was stopped with \/stop/s, since);
    await room.posted(/aborted|^Stopped\./, since);
  } finally {
    over.resolve();
  }
}

async function stoppedBothWays(room) {
  const { chat, place } = room;
  const askAsGuest = async () => {
    room.say("/stop", { from: "guest" });
    await room.command("/team status", /errands/);
    assert.doesNotMatch(room.posts.map(({ text }) => text).join(), /\[ERROR\]/);
  };
  await stopped(room, () => room.say("/stop"), room.isDirect ? undefined : askAsGuest);
  // Slack has no slash commands in threads.
  if (chat.slash && place.kind !== "thread") await stopped(room, () => chat.slash(place, "/stop", "aria"));
}

export function chatHandoffsSuite(chat) {
  const where = { usual: "channel", on: ["feishu"], mode: modeForFiles(chat) };
  testIn(chat, where, "a hand-off carries an attachment through three bots", throughThreeBots);
  testIn(chat, { usual: "channel", on: ["discord"] }, "/stop ends a hand-off", stoppedBothWays);
}
