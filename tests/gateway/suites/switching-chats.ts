import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FORUM } from "../../../sandbox/telegram.ts";
import { block, steer } from "../support/echo.ts";
import { called, editConfig, FRIEND, GUEST, irc, onTelegram, rpc, telegram } from "../support/rooms.ts";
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
  switchOff,
  switchTo,
  telegramChat,
  webchat,
} from "../support/switching.ts";

const CHATS = {
  "a Telegram DM": telegramChat(),
  "a Telegram group": telegramChat(inGroup(-3001)),
  "a forum topic": telegramChat(inTopic(7)),
  webchat: webchat("switching"),
  "an IRC DM": ircChat("aria_bot"),
};

export function switchingChatsSuite() {
  describe("switching: who answers", () => {
    for (const [name, chat] of Object.entries(CHATS)) {
      test(`for one message, and until told otherwise, in ${name}`, async () => {
        const first = await ask(chat, `code a parser for ${name}`, "coder");
        assert.match(everythingIn(first), /You are taking over from Aria \(main\) for this one message/);
        await chat.say("/agent", /^Aria \(main\) answers here/);
        await switchTo(chat, "CODER");
        const next = await ask(chat, `test it for ${name}`, "coder");
        assert.match(everythingIn(next), /You are taking over this conversation from Aria/);
        assert.ok(
          next.messages.some(({ role, text }) => role === "assistant" && text.includes("code a parser")),
        );
        await switchOff(chat);
      });
    }

    test("once in an IRC room with three bots, under the bot's own nick", async () => {
      const [room, since] = [ircChat(), irc.log.length];
      const all = (pattern) =>
        irc.waitFor(() => irc.log.slice(since).filter(({ text }) => pattern.test(text)).length === 3);
      await ask(room, "code a bot for the room", "coder");
      await Promise.all([switchTo(room, "coder"), all(/from now on/)]);
      await ask(room, "test it for the room", "coder");
      // Each bot takes the room's messages in order, so by now none has another answer to give.
      await Promise.all([switchOff(room), all(/has ended/)]);
      for (const text of ["code a bot for the room", "test it for the room"]) await answeredBy("coder", text);
      for (const { account, nick } of irc.log.slice(since)) assert.equal(nick, `${account}_bot`);
    });

    test("in the General topic, which leaves the other topics alone", async () => {
      const general = telegramChat(inGroup(FORUM));
      await switchTo(general, "coder");
      await ask(general, "is this the General topic?", "coder");
      await telegramChat(inTopic(7)).say("/agent", /^Aria \(main\) answers here/);
      assert.equal((await onTelegram.posted(echoOf("test it for a forum topic"))).topic, 7);
    });

    test("a keyword switches for an authorised sender only", async () => {
      const group = (from) => telegramChat(inGroup(-3002, { from }));
      await group(GUEST).say("/agent coder", /Only an authorised sender/);
      await ask(group(GUEST), "can we pair up?", "coder");
      await group(GUEST).say("/agent", /^Aria \(main\) answers here/);
      await ask(group(FRIEND), "let us pair up", "coder");
      await group(GUEST).say("/agent", /^Coder \(coder\) answers here/);
    });

    test("a sender outside switching.allow stays with the host's agent, even mid-turn", async (t) => {
      const [user, friend] = [undefined, FRIEND].map((from) => telegramChat(inGroup(-3003, { from })));
      await friend.say("/agent counsel", /only the senders in switching\.allow/);
      await switchTo(user, "counsel");
      const release = block(t, { text: "review the lease" });
      telegram.say("review the lease", user.origin);
      await called({ text: "review the lease" });
      telegram.say("and the deposit", user.origin);
      await ask(friend, "legal advice for me too", "main");
      release();
      await onTelegram.posted(echoOf("and the deposit"));
      for (const text of ["review the lease", "and the deposit"]) await answeredBy("counsel", text);
      await answeredBy("main", "legal advice for me too");
    });

    test("each person has their own history with the target, and their own tools", async () => {
      await ask(telegramChat(), "my door code is 4711", "main");
      const owner = await ask(telegramChat(), "code with the password swordfish", "coder");
      const guest = await ask(telegramChat({ from: GUEST }), "code what you were told", "coder");
      // The host's agent keeps all direct chats in one session, and quotes from it.
      assert.doesNotMatch(everythingIn(guest), /swordfish|door code/);
      const offered = ({ tools, system }) => ({
        exec: tools.some(({ name }) => name === "exec"),
        ownerOnly: JSON.stringify([tools, system]).includes("conversations_send"),
      });
      assert.deepEqual(offered(owner), { exec: true, ownerOnly: true });
      assert.deepEqual(offered(guest), { exec: false, ownerOnly: false });
    });

    test("three messages at once go to their own agents", SLOW, async (t) => {
      // Telegram's channel would join them into one.
      await editConfig(t, (config) => (config.messages = { inbound: { byChannel: { telegram: 0 } } }));
      await burst(t, onTelegram, (text) => telegram.say(text, inGroup(-3004)), "burst");
    });

    test("webchat streams the answer, and keeps it in the session that it shows", async (t) => {
      const { session, say } = webchat("streaming");
      const rest = Promise.withResolvers();
      steer(t, { text: "code slowly" }, () => ({
        say: "The first half of the answer, ",
        rest: rest.promise,
      }));
      const answer = say("code slowly", /first half of the answer, and the second/);
      await rpc.waitFor(
        ({ event, payload }) =>
          event === "chat" && payload.sessionKey === session && payload.state === "delta",
      );
      rest.resolve("and the second.");
      const shown = ["code slowly", await answer];
      assert.deepEqual(
        (await rpc.history(session)).map(({ text }) => text),
        shown,
      );
      const next = await ask({ say }, "what did I ask?", "main");
      assert.match(everythingIn(next), /code slowly.*went to the agent coder/s);
    });

    test("/agents lists the agents where the host leaves that name free", async () => {
      await webchat("switching").say("/agents", /Counsel \(counsel\)/);
      await ircChat("aria_bot").say("/agents", /Counsel \(counsel\)/);
    });
  });
}
