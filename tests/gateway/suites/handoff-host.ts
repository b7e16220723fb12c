import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { USER } from "../../../sandbox/telegram.ts";
import { about, steer } from "../support/echo.ts";
import { handed, handoff, receiptsIn, send, steps, turnsSince, viaHost, watch } from "../support/handoffs.ts";
import { editConfig, FRIEND, gateway, model, modelOf, onTelegram, rpc } from "../support/rooms.ts";
import { MAX_HOPS } from "../support/rooms-config.ts";
import { SLOW } from "../support/slow.ts";
import { webchat } from "../support/switching.ts";
import { ARIA, askedAbout, NOVA, REX, SINGLE } from "../support/turns.ts";

/** What the first tool call of a turn gave the model. */
async function toolResult(which) {
  return (await model.waitFor((call) => about(which)(call) && call.step === 1)).toolResults[0];
}

async function contextIn(t, chat) {
  const [group, task] = [watch({ chat }), `look back in ${chat}`];
  steer(t, handed("rex", task), steps(handoff("context")));
  group.begin(t, `The password is tulip${chat}`, send("rex", task));
  await group.posted("[FINISH]");
  return JSON.parse(await toolResult(handed("rex", task)));
}

export function handoffHostSuite() {
  describe("hand-offs: with the rest of the host", () => {
    test("sessions_send becomes a hand-off, with no ping-pong", async (t) => {
      const topic = watch({ topic: 53 });
      const call = viaHost("sessions_send", {
        agentId: "rex",
        message: "water the ferns",
        timeoutSeconds: 0,
      });
      steer(t, handed("rex", "water the ferns"), steps("The ferns are wet."));
      topic.begin(t, "Tell Rex the old way", call);
      await topic.posted("The ferns are wet");
      await topic.drain();
      assert.deepEqual(topic.turns(), [ARIA, REX, ARIA]);
      assert.deepEqual(topic.receipts(), ["aria [HANDOFF]", "rex [ACK]", "rex [FINISH]"]);
      const others = topic.posts().flatMap(({ text }) => (text.startsWith("[") ? [] : text));
      assert.deepEqual(others.slice(0, -1), ["Passed on."], "the host warns of no failed tool");
      assert.match(await toolResult({ text: "Tell Rex the old way" }), /Not a failure.*Sent to rex/);
    });

    test("context has the upstream agent's history", async (t) => {
      const { history, upstream } = await contextIn(t, -4010);
      assert.equal(upstream, undefined);
      assert.match(history[0].text, /The password is tulip-4010/);
    });

    test("context says which setting hides that history", SLOW, async (t) => {
      await editConfig(t, (config) => (config.tools.sessions = { visibility: "agent" }));
      const reply = await contextIn(t, -4011);
      assert.match(reply.history_note, /tools\.sessions\.visibility/);
      assert.doesNotMatch(JSON.stringify(reply), /tulip/);
    });

    test("a switched agent hands over in its topic, for the person who asked", SLOW, async (t) => {
      const topic = watch({ topic: 54 });
      steer(t, { text: "code a contract" }, steps(send("counsel", "vet the contract")));
      topic.say("code a contract for a friend", { from: FRIEND });
      assert.match(await toolResult({ text: "contract for a friend" }), /switching\.allow/);
      await topic.posted("Done.");
      topic.say("code a contract for me", { from: USER });
      await topic.posted("[FINISH]");
      assert.deepEqual(topic.turns(), ["coder", "coder", "counsel"].map(modelOf));
      assert.deepEqual(topic.receipts(), ["aria [HANDOFF]", "aria [ACK]", "aria [FINISH]"]);
    });

    // Before any chain in the IRC room, whose bots would go unheard for a minute.
    test(
      "with no other section, a chain ends, and bots that hear each other stop at the limit",
      SLOW,
      async (t) => {
        await editConfig(
          t,
          ({ plugins }) => (plugins.entries.troupe.config = { handoff: { maxHops: MAX_HOPS } }),
        );
        const group = watch({ chat: -4014 });
        steer(t, handed("rex", "go it alone"), steps("All alone."));
        group.begin(t, "Try it bare", send("rex", "go it alone"));
        await group.posted("All alone.");
        assert.deepEqual(group.receipts(), ["aria [HANDOFF]", "rex [ACK]", "rex [FINISH]"]);

        // Every bot answers every line in this room, so nothing but the limit ends it.
        const room = SINGLE.irc;
        steer(t, { text: "Thank you" }, steps("Thank you too."));
        room.say("Thank you, bots");
        await room.answers("which is the hop limit", 1);
        await room.answers("Thank you too.", 3 + MAX_HOPS);
        assert.equal(room.posts("which is the hop limit").length, 1);
        assert.equal(askedAbout("Thank you too.").length, MAX_HOPS);
      },
    );

    test("receipts wake nobody on IRC, where the bots hear each other", SLOW, async (t) => {
      const [room, since] = [SINGLE.irc, model.log.length];
      const before = room.posts("").length;
      // Long enough for several lines, of which only the first has the tag.
      const result = `${"Ask nova_bot about the tides. ".repeat(20)}That is all.`;
      steer(t, { model: ARIA, text: "Chart the coast" }, steps(send("rex", "sound the bay"), "Passed on."));
      steer(t, handed("rex", "sound the bay"), steps(result));
      room.say("aria_bot: Chart the coast");
      await Promise.all([room.answers("That is all.", 1), room.answers("Passed on.", 1)]);
      await room.drain();
      const turns = turnsSince(since);
      assert.deepEqual(
        [turns.slice(0, 2), turns.slice(2).sort()],
        [
          [ARIA, REX],
          [ARIA, NOVA, REX],
        ],
      );
      assert.deepEqual(receiptsIn(room.posts("").slice(before)), [
        "aria [HANDOFF]",
        "rex [ACK]",
        "rex [FINISH]",
      ]);
      assert.match(room.posts("[HANDOFF]").at(-1).text, /^\[HANDOFF\] rex_bot\b/);
    });

    test("webchat and a direct chat show the result", SLOW, async (t) => {
      steer(
        t,
        { model: ARIA, text: "Delegate in private" },
        steps(send("rex", "whisper back"), "Passed on."),
      );
      steer(t, handed("rex", "whisper back"), steps("Psst."));
      const { session, say } = webchat("handoff");
      await say("Delegate in private", /./);
      await rpc.waitForMessage(session, ({ text }) => /^\[FINISH\].*Psst/s.test(text));
      await onTelegram.say("Delegate in private", /^\[FINISH\].*Psst/s);
      const { account, chat } = await onTelegram.posted(/^\[FINISH\].*Psst/s);
      assert.deepEqual([account, chat], ["aria", USER]);
    });

    test("spillLongReplies files a long reply in a group, and in no direct chat", SLOW, async (t) => {
      await editConfig(t, ({ plugins }) => (plugins.entries.troupe.config.handoff.spillLongReplies = true));
      const essay = Array.from({ length: 1_000 }, (_, index) => `word${index}`).join(" ");
      steer(t, { text: "an essay" }, steps(essay));
      for (const [chat, text] of [
        [-4012, "Write an essay"],
        [-4013, "code an essay"],
      ]) {
        const group = watch({ chat });
        group.say(text);
        const [file] = /[\w.-]+\.md\b/.exec((await group.posted(".md")).text);
        assert.ok(readFileSync(join(gateway.stateDir, "shared", file), "utf8").includes(essay));
        await group.drain();
        assert.equal(group.posts().length, 2);
      }
      await onTelegram.say("Write an essay for me", /word999/);
    });
  });
}
