import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { block, pass, steer } from "../support/echo.ts";
import { called, calls, keepFromStarting, modelOf, onTelegram } from "../support/rooms.ts";
import { SLOW } from "../support/slow.ts";
import { ARIA, askedAbout, blockOf, NOVA, ORDERED, REX, SWITCHED } from "../support/turns.ts";

const IN_ORDER = ["aria", "rex", "nova"];

export function orderedTurnsSuite() {
  describe("turns: ordered", () => {
    for (const room of Object.values(ORDERED)) {
      const on = `on ${room.name}`;

      test(`replies come 1, 2, 3, and the third prompt holds the first two, ${on}`, async () => {
        const text = `What is for lunch ${on}?`;
        // On IRC the server decides who hears it first.
        room.say(text, { accounts: ["nova", "rex", "aria"], gapMs: 700 });
        assert.deepEqual(await room.answers(text, 3), IN_ORDER);

        const [first, second, third] = calls({ text }).map(blockOf);
        assert.match(first, /1 of 3/);
        assert.match(second, /2 of 3/);
        assert.match(third, /3 of 3/);
        assert.ok(second.includes(`${ARIA} heard: ${text}`) && !second.includes(`${REX} heard`), second);
        assert.ok(third.includes(`${ARIA} heard: ${text}`) && third.includes(`${REX} heard: ${text}`), third);
      });

      test(`a bot that is addressed goes first, and a pass is silent, ${on}`, async (t) => {
        const text = `Tell me more ${on}`;
        steer(t, { model: ARIA, text }, pass);
        const earlier = room.posts("");
        if (room === ORDERED.irc) room.say(`nova_bot: ${text}`);
        else room.say(text, { replyTo: earlier.findLast(({ account }) => account === "nova") });
        await room.answers(text, 2);
        const posts = room.posts("").slice(earlier.length);
        assert.deepEqual(
          posts.map(({ account }) => account),
          ["nova", "rex"],
        );
        assert.deepEqual(askedAbout(text), [NOVA, ARIA, REX]);

        const { messages } = await called({ model: REX, text });
        const blocks = messages.filter((message) => message.text.includes("<response-framework>"));
        assert.equal(blocks.length, 1, "earlier blocks stay out of the history");
      });

      test(`an emergency holds nobody, ${on}`, async (t) => {
        const text = `This is an emergency ${on}`;
        const release = block(t, { text });
        room.say(text);
        // No model has answered, so none of the three waited for another.
        await Promise.all([ARIA, REX, NOVA].map((model) => called({ model, text })));
        release();
        await room.answers(text, 3);
      });
    }

    test("a mention goes first, and a bot that never gets the message is not waited for", SLOW, async () => {
      ORDERED.telegram.say("@nova_bot who is there?", { accounts: ["rex", "nova"] });
      assert.deepEqual(await ORDERED.telegram.answers("who is there?", 2), ["nova", "rex"]);
    });

    test(
      "a bot that is switched to another agent keeps its place, also when that cannot start",
      SLOW,
      async (t) => {
        const { chat } = SWITCHED;
        await onTelegram.say("/agent coder", /Coder/i, { chat, accounts: ["rex"] });
        await onTelegram.say("/agent counsel", /Counsel/i, { chat, accounts: ["aria"] });
        keepFromStarting(t, "counsel");
        const text = "Why is it slow?";
        SWITCHED.say(text);
        assert.deepEqual(await SWITCHED.answers(text, 3), IN_ORDER);
        const coder = modelOf("coder");
        assert.deepEqual(askedAbout(text), [ARIA, coder, NOVA]);
        assert.ok(blockOf(await called({ model: coder, text })).includes(`${ARIA} heard: ${text}`));
        assert.ok(blockOf(await called({ model: NOVA, text })).includes(`${coder} heard: ${text}`));
      },
    );
  });
}
