import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROVIDER } from "../../../sandbox/config.ts";
import { block, fail, pass, steer } from "../support/echo.ts";
import { called, editConfig, FRIEND, gateway, modelOf } from "../support/rooms.ts";
import { ARIA, askedAbout, blockOf, NOVA, REX, SINGLE } from "../support/turns.ts";

/** Each case gives the models that its messages must have reached. One roll call then serves them all. */
function cases(room, ...all) {
  test(`on ${room.name}`, async (t) => {
    const expected = {};
    for (const [name, play] of all)
      await t.test(name, async (t) => void Object.assign(expected, await play(t, room)));
    await t.test("a group address lets each answer, and no other model call was made", async () => {
      // In the IRC room the bots hear each other, so this would also count answers to answers.
      await room.drain();
      const asked = Object.keys(expected).map((text) => [text, askedAbout(text)]);
      assert.deepEqual(Object.fromEntries(asked), expected);
    });
  });
}

const sameText = [
  "the same text twice is two rounds, with one answer each",
  async (_, room) => {
    const text = `What time is it on ${room.name}?`;
    for (const count of [1, 2]) {
      room.say(text, { accounts: ["nova", "rex", "aria"] });
      await room.answers(text, count);
    }
    return { [text]: [ARIA, ARIA] };
  },
];

const quickSuccession = [
  "two messages in quick succession are two rounds",
  async (t, room) => {
    const [first, second] = [`Tea on ${room.name}?`, `Or coffee on ${room.name}?`];
    const release = block(t, { model: ARIA, text: first });
    room.say(first);
    await called({ model: ARIA, text: first });
    room.say(second);
    release();
    await Promise.all([room.answers(first, 1), room.answers(second, 1)]);
    return { [first]: [ARIA], [second]: [ARIA] };
  },
];

const failure = [
  "the second bot answers when the first one's provider fails",
  async (t, room) => {
    const text = `Is it raining on ${room.name}?`;
    steer(t, { model: ARIA, text }, fail);
    room.say(text);
    assert.deepEqual(await room.answers(text, 1), ["rex"]);
    assert.match(blockOf(await called({ model: REX, text })), /Gave no answer: Aria/);
    return { [text]: [ARIA, REX] };
  },
];

const steered = [
  "messages that come during an answer go to the right bots",
  async (t, room) => {
    const [first, passed, named] = ["How far is the moon?", "And the sun?", "Nova, and Mars?"];
    const release = block(t, { model: ARIA, text: first });
    // The host steers this one into Aria's run, which so ends in silence.
    steer(t, { model: ARIA, text: passed }, pass);
    room.say(first);
    await called({ model: ARIA, text: first });
    const since = gateway.log.length;
    room.say(passed);
    await gateway.waitForLog(new RegExp(`Inbound message \\S+${room.chat} -> @aria_bot`), { since });
    // From another person, or Telegram's channel might join the two.
    room.say(named, { from: FRIEND });
    release();
    await Promise.all([room.answers(passed, 1), room.answers(named, 1)]);
    return { [first]: [ARIA], [passed]: [ARIA, REX], [named]: [NOVA] };
  },
];

const fallback = [
  "a fallback model's answer is the only one",
  async (t, room) => {
    const [text, spare] = ["Try twice", modelOf("counsel")];
    await editConfig(t, ({ agents: { entries } }) => {
      entries.main.model = { primary: entries.main.model, fallbacks: [`${PROVIDER}/${spare}`] };
    });
    steer(t, { model: ARIA, text }, fail);
    room.say(text);
    await room.answers(`${spare} heard: ${text}`, 1);
    return { [text]: [ARIA, spare] };
  },
];

const byTool = [
  "an answer sent with the message tool counts, and is quoted",
  async (t, room) => {
    const [text, next] = ["Use the tool", "Was that by tool?"];
    const send = { call: "tool_call", args: { id: "message", args: { action: "send", message: "Posted." } } };
    steer(t, { model: ARIA, text }, ({ step }) => (step === 0 ? send : pass()));
    room.say(text);
    await room.answers("Posted.", 1);
    // Rex is held for the first message, so it gets this one only once Aria's turn is over.
    room.say(`Rex: ${next}`);
    assert.match(blockOf(await called({ model: REX, text: next })), /Aria.*"Posted\."/);
    await room.answers(next, 1);
    return { [text]: [ARIA], [next]: [REX] };
  },
];

export function singleTurnsSuite() {
  describe("turns: single", () => {
    cases(SINGLE.telegram, sameText, quickSuccession, fallback, steered, byTool, failure);
    cases(SINGLE.irc, sameText, quickSuccession, failure);
  });
}
