import assert from "node:assert/strict";
import { readAttached, viaTeam } from "../support/chats-model.ts";
import { askedAbout, hasButtons, isProgress, labelsOf, modeForFiles, testIn } from "../support/chats-room.ts";
import { newTable, TABLE_NAME, totalOf } from "../support/chats-tables.ts";
import { finish, update } from "../support/script.ts";

/** The other plugins give a handler no way to answer one person alone. */
const ANSWER_PRIVATELY = ["discord", "slack"];

function addUp(turn) {
  const path = `total-${turn.mark}.csv`;
  if (turn.step === 0) return readAttached(turn, TABLE_NAME);
  if (turn.step === 1)
    return { call: "write", args: { path, content: `total\n${totalOf(turn.toolResults[0])}\n` } };
  return update(turn, "COMPLETED", { result: "Added up.", deliverables: [{ type: "file", path }] });
}

async function fromTableToFile(room) {
  const { file, total } = newTable();
  const { mark } = await room.ask("Add this up", { file, play: viaTeam("audit", addUp) });
  const approval = await room.posted(hasButtons);
  const progress = await room.posted((post) => isProgress(post) && /waits for a person/.test(post.text));
  assert.deepEqual(labelsOf(approval), ["Approve", "Send back"]);
  const calls = room.calls.length;
  assert.ok(calls > 0);

  if (!room.isDirect) {
    const refusal = await room.after(() => room.press(approval, /Approve/, "guest"), /./);
    assert.match(refusal.text, /authori[sz]ed|may not|not allowed/i);
    assert.equal(refusal.privateTo, ANSWER_PRIVATELY.includes(room.chat.platform) ? "guest" : undefined);
    assert.deepEqual(approval.earlier, []);
  }

  const delivery = await room.after(
    () => room.press(approval, /Approve/),
    ({ files }) => files.length > 0,
  );
  const [{ name, bytes }] = delivery.files;
  assert.deepEqual([name, bytes.toString()], [`total-${mark}.csv`, `total\n${total}\n`]);
  await room.settled(approval, /owner approved it/);
  await room.settled(progress, /has finished/);

  await room.after(() => room.press(approval, /Send back/), /nothing has changed/i);
  assert.equal(approval.earlier.length, 1);
  assert.deepEqual(room.posts.filter(isProgress), [progress]);
  for (const post of [progress, approval, delivery]) assert.equal(post.place, room.place);
  assert.equal(room.calls.length, calls, "a press reached the requester's model");
  assert.equal(askedAbout(mark).length, 2, "the requester and the member have one turn each");
}

/** Asks two questions, and hands in both answers. */
function askTwice() {
  const prompts = [];
  return (turn) => {
    if (turn.step > 0) return { say: "Waiting." };
    prompts.push(turn.prompt);
    const ask = (message, choices) => update(turn, "INPUT_REQUIRED", { message, choices });
    if (prompts.length === 1) return ask("Which colour?", ["Crimson", "Teal & <gold>"]);
    if (prompts.length === 2) return ask("Which size?", ["Small", "Large"]);
    const result = `Made it ${/Teal/.exec(prompts[1])} and ${/enormous/.exec(prompts[2])}.`;
    return update(turn, "COMPLETED", { result });
  };
}

async function questions(room) {
  await room.ask("Make a flag", { play: viaTeam("errands", askTwice()) });
  const colour = await room.posted(/Which colour/);
  assert.deepEqual(labelsOf(colour), ["Crimson", "Teal & <gold>"]);
  const calls = room.calls.length;
  room.press(colour, /Teal/);
  await room.settled(colour, /owner answered: Teal & <\u2060?gold>/);

  assert.equal(room.calls.length, calls, "a press reached the requester's model");

  const size = await room.posted(/Which size/);
  // In a thread, the post offers only the command.
  if (room.place.kind === "thread") room.say(`${/\/team answer t\d+/.exec(size.text)} enormous`);
  else {
    // No person replies before the host has even told Troupe the post's id.
    if (room.isDirect) await room.command("/team status errands", /INPUT_REQUIRED|has a question/);
    // This is for Rex, and answers nothing.
    else await room.ask("Any idea?", { replyTo: size, mention: "rex" });
    room.say("enormous", { replyTo: size, mention: undefined });
  }
  await room.posted(/Made it Teal and enormous/);
  await room.settled(size, /owner answered it|has settled this/);
  assert.ok(
    !room.calls.some(({ prompt }) => /enormous/.test(prompt)),
    "an answer reached the requester's model",
  );
}

/** Gives each agent its first turn, during which the host can lose another chat's message. */
export async function warmUp(room) {
  for (const team of ["errands", "audit"]) {
    await room.ask("Warm up", { play: viaTeam(team, (turn) => finish(turn, `Warmed ${team}.`)) });
    await room.posted(new RegExp(`Warmed ${team}`));
  }
  room.press(await room.posted(hasButtons), /Approve/);
  await room.posted(/audit r\d+ is complete/);
  for (const mention of ["rex", "nova"]) await room.ask("Warm up", { mention });
  const { answer } = await room.ask("code a warm-up");
  assert.match(answer.text, /^coder answers/);
}

export function chatTeamsSuite(chat) {
  const withFile = { usual: "channel", mode: modeForFiles(chat) };
  testIn(chat, withFile, "a table goes in, a button approves, and a file comes back", fromTableToFile);
  testIn(
    chat,
    { usual: "channel", on: ["slack"] },
    "a press answers one question, and words another",
    questions,
  );
}
