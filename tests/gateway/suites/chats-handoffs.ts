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

export function chatHandoffsSuite(chat) {
  const where = { usual: "channel", on: ["feishu"], mode: modeForFiles(chat) };
  testIn(chat, where, "a hand-off carries an attachment through three bots", throughThreeBots);
}
