// This leaves the gateway with a harsher config, so it runs last.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { setTimeout as after } from "node:timers/promises";
import { block, echo, steer } from "../support/echo.ts";
import { chainToInterrupt } from "../support/handoff-restart.ts";
import {
  boot,
  called,
  FRIEND,
  gateway,
  irc,
  model,
  modelOf,
  onIrc,
  onTelegram,
  rpc,
  telegram,
} from "../support/rooms.ts";
import { SLOW } from "../support/slow.ts";
import {
  answeredBy,
  ask,
  burst,
  echoOf,
  everythingIn,
  inGroup,
  inTopic,
  ircChat,
  switchTo,
  telegramChat,
  webchat,
} from "../support/switching.ts";

/** How long Telegram's channel waits for a turn to take a message up. It is five minutes by default. */
const ADOPTION_LIMIT_MS = 20_000;
const CHATS = {
  webchat: webchat("restart"),
  "an IRC DM": ircChat("rex_bot"),
  "a Telegram DM": telegramChat(),
  "a Telegram group": telegramChat(inGroup(-3020)),
  "a forum topic": telegramChat(inTopic(20)),
};
const ORPHANED = telegramChat(inGroup(-3021));
const INTERRUPTED = inGroup(-3022);

function harshen(config) {
  config.env = { vars: { OPENCLAW_TELEGRAM_SPOOLED_HANDLER_TIMEOUT_MS: String(ADOPTION_LIMIT_MS) } };
  config.agents.defaults.maxConcurrent = 1;
  delete config.agents.entries.counsel;
  const troupe = config.plugins.entries.troupe.config;
  troupe.switching = { rules: troupe.switching.rules.filter(({ agent }) => agent !== "counsel") };
  delete troupe.teams;
}

/** The channel gives Troupe a chat's next message only once the last one is queued. */
async function queueBehindIt() {
  telegram.say("code while you wait", INTERRUPTED);
  await ask(telegramChat({ ...INTERRUPTED, from: FRIEND }), "is Aria free?", "main");
}

async function queueInWebchat(t) {
  const { session } = webchat("queue");
  const send = (message) => rpc.call("chat.send", { sessionKey: session, message, idempotencyKey: message });
  const release = block(t, { text: "the first in line" });
  await send("the first in line");
  await called({ text: "the first in line" });
  await send("the second in line");
  return { session, release };
}

export function switchingRestartSuite() {
  describe("switching: after a crash, with one turn at a time", () => {
    let since;

    before(async () => {
      for (const chat of Object.values(CHATS)) await switchTo(chat, "coder");
      await switchTo(ORPHANED, "counsel");
    });

    test("the target finishes the turn that was cut short", async (t) => {
      const chain = await chainToInterrupt(t);
      const release = block(t, { text: "code through a crash" });
      telegram.say("code through a crash", INTERRUPTED);
      await called({ text: "code through a crash" });
      await queueBehindIt();
      const page = await queueInWebchat(t);
      await gateway.kill();
      release();
      chain.release();
      page.release();
      gateway.editConfig(harshen);
      since = model.log.length;
      const postsBefore = telegram.log.length;
      await boot();
      await telegram.waitFor(
        ({ chat, text }) => chat === INTERRUPTED.chat && text.includes(`${modelOf("coder")} heard:`),
      );
      const resumed = model.log.slice(since).filter((call) => everythingIn(call).includes("through a crash"));
      assert.deepEqual(
        resumed.map((call) => call.model),
        [modelOf("coder")],
      );
      await t.test("and the sender of a message that was queued behind it is told", async () => {
        assert.equal(
          (await onTelegram.posted(/coder did not get to a message/, postsBefore)).chat,
          INTERRUPTED.chat,
        );
      });
      await t.test("and webchat keeps a message that had not begun, for the page to send again", async () => {
        const { pendingInputs } = await rpc.call("chat.history", { sessionKey: page.session });
        assert.match(JSON.stringify(pendingInputs), /the second in line/);
        assert.match(JSON.stringify(pendingInputs), /interrupted/);
      });
      await t.test("and a chain of hand-offs loses nothing, its hop count included", chain.check);
    });

    test("every switch still holds", async () => {
      for (const [name, chat] of Object.entries(CHATS)) await ask(chat, `still there in ${name}?`, "coder");
    });

    test("a chat whose agent was removed is told, and answered by the host's", async () => {
      await ask(webchat("unswitched"), "is Aria awake?", "main");
      await ask(ORPHANED, "is counsel still there?", "main");
      assert.equal((await onTelegram.posted(/counsel, which has been removed/)).chat, ORPHANED.origin.chat);
    });

    test("three messages at once do not deadlock", (t) =>
      burst(t, onIrc, (text) => irc.say(text, { chat: "aria_bot" }), "volley"));

    test("a turn may take longer than the channel's adoption limit", SLOW, async (t) => {
      const text = "code at a snail's pace";
      steer(t, { text }, (call) => after(ADOPTION_LIMIT_MS + 2_000, echo(call)));
      telegram.say(text, inGroup(-3024));
      const call = await called({ text });
      await model.waitFor(() => call.endedAt);
      assert.equal(call.aborted, false);
      await onTelegram.posted(echoOf(text));
      await answeredBy("coder", text);
    });
  });
}
