import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { shown } from "../support/chat.ts";
import { block, fail, steer, useTool } from "../support/echo.ts";
import {
  called,
  editConfig,
  gateway,
  GUEST,
  model,
  keepFromStarting,
  modelOf,
  onTelegram,
  reconfigure,
  rpc,
  telegram,
  workspaceOf,
} from "../support/rooms.ts";
import { finish, seat } from "../support/script.ts";
import {
  answeredBy,
  ask,
  echoOf,
  everythingIn,
  inGroup,
  ircChat,
  postsIn,
  stopped,
  switchTo,
  telegramChat,
  webchat,
} from "../support/switching.ts";
import { SLOW } from "../support/slow.ts";

export function switchingTurnsSuite() {
  describe("switching: the target's turn", () => {
    test("gets a photo, and sends a file from its own workspace", async (t) => {
      writeFileSync(join(workspaceOf("coder"), "plan.txt"), "coder's plan");
      steer(t, { model: modelOf("coder") }, () => ({ say: "Here it is.\nMEDIA:./plan.txt" }));
      const since = model.log.length;
      telegram.say("code what this shows", inGroup(-3010, { photo: true }));
      const { upload } = await telegram.waitFor((post) => post.chat === -3010 && post.upload);
      assert.equal(upload.bytes.toString(), "coder's plan");
      assert.deepEqual(
        model.log.slice(since).map((call) => [call.model, call.images.length]),
        [[modelOf("coder"), 1]],
      );

      const { session, say } = webchat("files");
      await say("code a plan", /Here it is/);
      const history = await rpc.call("chat.history", { sessionKey: session });
      assert.match(JSON.stringify(history.messages.at(-1).content), /"attachment".*plan\.txt/);
    });

    test("is what /status and /new act on", async () => {
      const chat = telegramChat(inGroup(-3011));
      await switchTo(chat, "coder");
      await ask(chat, "remember the blue door", "coder");
      assert.match(await chat.say("/status", /Model:/), /coder-model.*agent:coder:telegram:group:-3011/s);
      await chat.say("/new", /New session/);
      const { messages } = await ask(chat, "which door was it?", "coder");
      assert.deepEqual(
        messages.filter(({ role }) => role === "assistant"),
        [],
      );
    });

    test("shows typing, outlives another command, and ends on an authorised /stop", async (t) => {
      const [chat, guest] = [undefined, GUEST].map((from) => telegramChat(inGroup(-3012, { from })));
      block(t, { text: "code for ever" });
      telegram.say("code for ever", chat.origin);
      const call = await called({ text: "code for ever" });
      await telegram.waitForTyping(-3012);
      telegram.say("/stop", guest.origin);
      await chat.say("/agent", /answers here/);
      await telegram.waitForTyping(-3012);
      assert.equal(call.aborted, false);
      await chat.say("/stop", /aborted/);
      await stopped("code for ever");
    });

    test("ends on /stop on IRC and in webchat too", async (t) => {
      block(t, { text: "code without end" });
      const [dm, web] = [ircChat("aria_bot"), webchat("stopping")];
      const answered = dm.say("code without end on IRC", /aborted/);
      await called({ text: "without end on IRC" });
      await Promise.all([answered, dm.say("/stop", /aborted/), stopped("without end on IRC")]);

      const aborted = assert.rejects(web.say("code without end in webchat", /./), /aborted/);
      await called({ text: "without end in webchat" });
      await rpc.call("chat.send", { sessionKey: web.session, message: "/stop", idempotencyKey: "stop" });
      await Promise.all([aborted, stopped("without end in webchat")]);
    });

    test("is reported once when its model fails", async (t) => {
      const chat = telegramChat(inGroup(-3013));
      steer(t, { text: "code the impossible" }, fail);
      await chat.say("code the impossible", /failed/);
      await ask(chat, "code the possible", "coder");
      await answeredBy("coder", "code the impossible");
      assert.equal(postsIn(-3013).length, 2);
    });

    test("is left to the host's agent, with a notice, when it cannot start", async (t) => {
      keepFromStarting(t, "counsel");
      await ask(telegramChat(inGroup(-3014)), "legal help, please", "main");
      assert.deepEqual(postsIn(-3014).map(shown), [
        "counsel could not be started, so main answers instead. The gateway's log says why.",
        "main-model heard: legal help, please",
      ]);
    });

    test("can start a team, whose result reaches the chat that the person sees", SLOW, async (t) => {
      steer(
        t,
        { text: "code through the team" },
        useTool("team_run", { action: "start", team: "errands", goal: "milk" }),
      );
      steer(t, { model: modelOf("counsel") }, (call) =>
        finish({ ...call, ...seat(call) }, "Milk is bought."),
      );
      const web = webchat("team");
      await web.say("code through the team in webchat", /heard/);
      await rpc.waitForMessage(web.session, ({ text }) => /is complete.*Milk is bought/s.test(text));
      assert.match(everythingIn(await ask(web, "code what came of it", "coder")), /Milk is bought/);

      await telegramChat().say("code through the team on Telegram", /is complete.*Milk is bought/s);
    });

    test("is answered although the plugins are reloaded meanwhile", SLOW, async (t) => {
      const release = block(t, { text: "code through a reload" });
      telegram.say("code through a reload", inGroup(-3015));
      await called({ text: "code through a reload" });
      const rule = { id: "stars", agent: "coder", prefix: ["stargaze"] };
      await reconfigure(() =>
        gateway.editConfig((config) => config.plugins.entries.troupe.config.switching.rules.push(rule)),
      );
      release();
      await onTelegram.posted(echoOf("code through a reload"));
      await ask(telegramChat(inGroup(-3015)), "stargaze by the new rule", "coder");
      assert.equal(postsIn(-3015).length, 2);
    });

    test("leaves previews on in a chat that is not switched", async (t) => {
      await editConfig(t, (config) => (config.channels.telegram.streaming.mode = "partial"));
      const rest = Promise.withResolvers();
      const opening = "This is the first part of a long answer, ";
      steer(t, { text: "tell a long story" }, () => ({ say: opening, rest: rest.promise }));
      telegram.say("tell a long story", inGroup(-3016));
      const preview = await onTelegram.posted(/first part of a long answer/);
      rest.resolve("and this is its end.");
      const whole = await onTelegram.posted(/this is its end/);
      assert.deepEqual([whole.method, whole.id], ["editMessageText", preview.id]);
    });
  });
}
