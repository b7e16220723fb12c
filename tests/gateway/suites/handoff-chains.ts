import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { block, fail, steer } from "../support/echo.ts";
import { handed, handoff, ring, send, steps, watch } from "../support/handoffs.ts";
import { MAX_HOPS } from "../support/rooms-config.ts";
import { called, calls, gateway, GUEST, markerIn, model, telegram } from "../support/rooms.ts";
import { SLOW } from "../support/slow.ts";
import { everythingIn } from "../support/switching.ts";
import { ARIA, NOVA, REX } from "../support/turns.ts";

export function handoffChainsSuite() {
  describe("hand-offs: chains", () => {
    test("work goes from A to B to C in a topic, in three turns", async (t) => {
      const topic = watch({ topic: 50 });
      steer(t, handed("rex", "draft the memo"), steps(send("nova", "proofread the memo")));
      steer(t, handed("nova", "proofread the memo"), steps("The memo is spotless."));
      topic.begin(t, "Get me a memo", send("rex", "draft the memo"));
      const finish = await topic.posted("[FINISH]");
      const next = await topic.drain();

      assert.deepEqual(topic.turns(), [ARIA, REX, NOVA, ARIA], "three, and the one that drains");
      assert.deepEqual(topic.receipts(), [
        "aria [HANDOFF]",
        "rex [ACK]",
        "rex [HANDOFF]",
        "nova [ACK]",
        "nova [FINISH]",
      ]);
      assert.match((await topic.posted("[HANDOFF]", "aria")).text, /@rex_bot\b/);
      assert.match((await topic.posted("[HANDOFF]", "rex")).text, /@nova_bot\b/);
      assert.match((await topic.posted("[ACK]", "rex")).text, /@aria_bot\b/);
      assert.match(finish.text, /@aria_bot\b.*The memo is spotless/s);
      const received = await called(handed("rex", "draft the memo"));
      assert.equal(markerIn(received), "rex");
      assert.match(received.prompt, /\[ROUTING ENVELOPE\]\nGroupId: -1002.*\nReplyToUsername: @?aria_bot/);
      assert.match(everythingIn(next), /<handoff_post>\n\[FINISH\].*The memo is spotless/s);
    });

    test("2,000 words reach the receiver whole, and stay out of the chat", async (t) => {
      const group = watch({ chat: -4001 });
      const content = Array.from({ length: 2_000 }, (_, index) => `w${index}`).join(" ");
      steer(t, handed("rex", "sum up the report"), steps("It counts to 1999."));
      group.begin(t, "Pass the report on", send("rex", "sum up the report", { content }));
      await group.posted("[FINISH]");
      assert.ok((await called(handed("rex", "sum up the report"))).prompt.includes(content));
      const chat = group.posts().map(({ text }) => text);
      assert.ok(chat.join(" ").split(/\s+/).length < 300, chat.join("\n"));
      const [file] = /[\w.-]+\.md\b/.exec((await group.posted("[HANDOFF]")).text);
      assert.ok(readFileSync(join(gateway.stateDir, "shared", file), "utf8").includes(content));
    });

    test("a ring of bots stops at the limit, with one notice", async (t) => {
      const group = watch({ chat: -4002 });
      ring(t, "pass the parcel", "rex", "nova", "main");
      group.begin(t, "Start the game", send("rex", "pass the parcel"));
      await group.posted("[ERROR]");
      await model.waitFor((call) => call === calls(handed("main", "pass the parcel"))[1] && call.endedAt);
      await group.drain();
      assert.deepEqual(group.turns(), [ARIA, REX, NOVA, ARIA, ARIA]);
      assert.deepEqual(group.receipts().slice(2 * MAX_HOPS), ["aria [ERROR]"]);
    });

    test("a question wakes the initiator in its own session, which goes on serving the chat", async (t) => {
      const topic = watch({ topic: 51 });
      const question = { model: ARIA, prompt: /^(?!.*Meanwhile).*Which colour\?/s };
      steer(t, handed("rex", "paint the shed"), steps(handoff("ask", { message: "Which colour?" })));
      const resumed = { model: REX, prompt: /Sky blue/ };
      const finish = block(t, resumed);
      const release = block(t, question);
      topic.begin(t, "I like blue sheds", send("rex", "paint the shed"));
      assert.match(everythingIn(await called(question)), /I like blue sheds/);
      const since = gateway.log.length;
      topic.say("Meanwhile, hello");
      await gateway.waitForLog(/Inbound message \S+topic:51 -> @aria_bot/, { since });
      release(steps(handoff("answer", { message: "Sky blue." }), "Not for the chat."));

      await topic.posted("heard: Meanwhile, hello", "aria");
      finish(steps("The shed is painted."));
      await topic.posted("The shed is painted");
      assert.deepEqual(topic.receipts(), [
        "aria [HANDOFF]",
        "rex [ACK]",
        "rex [ASK]",
        "aria [ANSWER]",
        "rex [FINISH]",
      ]);
      assert.ok(!telegram.log.some(({ text }) => text.includes("Not for the chat")));
      assert.match(everythingIn(await called(resumed)), /paint the shed/);
    });

    test("a receiver that fails yields an error from its bot", SLOW, async (t) => {
      const group = watch({ chat: -4003 });
      steer(t, handed("rex", "square the circle"), fail);
      group.begin(t, "Try the geometry", send("rex", "square the circle"));
      assert.match((await group.posted("[ERROR]")).text, /@aria_bot\b.*scripted failure/s);
      assert.deepEqual(group.receipts(), ["aria [HANDOFF]", "rex [ACK]", "rex [ERROR]"]);
    });

    test("the initiator's bot posts for one that is not in the group", async (t) => {
      const group = watch({ chat: -4004 });
      telegram.kick("rex", -4004);
      steer(t, handed("rex", "work from outside"), steps("Done from outside."));
      group.begin(t, "Ask the absent one", send("rex", "work from outside"));
      await group.posted("Done from outside");
      assert.deepEqual(group.receipts(), ["aria [HANDOFF]", "aria [ACK]", "aria [FINISH]"]);
    });

    test("a result that meets Telegram's rate limit is posted later, once", SLOW, async (t) => {
      const group = watch({ chat: -4007 });
      const release = block(t, handed("rex", "wait your turn"));
      group.begin(t, "Join the queue", send("rex", "wait your turn"));
      await Promise.all([group.posted("[ACK]"), group.posted("Passed on.")]);
      const since = gateway.log.length;
      telegram.refuse(3, 429, "Too Many Requests: retry after 1");
      release(steps("It is my turn."));
      await gateway.waitForLog(/A post of chain \w+ was not delivered/, { since });
      await group.posted("It is my turn.");
      await group.drain();
      assert.deepEqual(group.receipts(), ["aria [HANDOFF]", "rex [ACK]", "rex [FINISH]"]);
    });

    test("an authorised /stop ends the chat's chain", async (t) => {
      const topic = watch({ topic: 52 });
      block(t, handed("rex", "count the stars"));
      topic.begin(t, "Begin the census", send("rex", "count the stars"));
      const [call] = await Promise.all([
        called(handed("rex", "count the stars")),
        topic.posted("Passed on."),
      ]);
      topic.say("/stop", { from: GUEST });
      await topic.drain();
      assert.equal(call.aborted, false);
      topic.say("/stop");
      await Promise.all([topic.posted("[ERROR]"), model.waitFor(() => call.aborted)]);
    });

    test("a result that comes during the initiator's turn harms neither", SLOW, async (t) => {
      const group = watch({ chat: -4006 });
      const passOn = () => group.posted("[FINISH]").then(() => ({ say: "That was quick." }));
      steer(t, { text: "Hurry it up" }, steps(send("rex", "be quick"), passOn));
      steer(t, handed("rex", "be quick"), steps("In no time."));
      group.say("Hurry it up");
      await group.posted("That was quick.");
      const history = everythingIn(await group.drain());
      assert.match(history, /<handoff_post>\n\[FINISH\].*In no time/s);
      assert.match(history, /^That was quick\.$/m);
    });

    test("a receiver's bot knows in the group what it posted", SLOW, async (t) => {
      const group = watch({ chat: -4005 });
      group.say("Hello there", { accounts: ["rex"] });
      await group.posted("heard: Hello there", "rex");
      steer(t, handed("rex", "find the needle"), steps("It was in the hay."));
      group.begin(t, "Have it found", send("rex", "find the needle"));
      await group.posted("[FINISH]");
      const call = await group.drain({ accounts: ["rex"] });
      assert.match(everythingIn(call), /You posted this.*\[FINISH\].*It was in the hay/s);
    });
  });
}
