import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { block } from "../support/echo.ts";
import { called, onIrc, onTelegram } from "../support/rooms.ts";
import { ADVISE, ARIA, blockOf, NOVA } from "../support/turns.ts";

export function adviseTurnsSuite() {
  describe("turns: advise", () => {
    // First, and with one bot at a time: agents that have their first turn together can fail in the host.
    test("a direct chat, or a room that is not listed, gets no block", async () => {
      const places = [
        [onTelegram, "in private on Telegram", { accounts: ["aria"] }],
        [onIrc, "in private on IRC", { chat: "rex_bot" }],
        [onTelegram, "in an unlisted room", { chat: -2009, accounts: ["nova"] }],
      ];
      for (const [channel, text, origin] of places) {
        await channel.say(text, new RegExp(text), origin);
        assert.equal(blockOf(await called({ text })), "");
      }
    });

    test("nobody is held, and the block says who is ahead", async (t) => {
      const text = "Any plans?";
      const release = block(t, { model: ARIA, text });
      ADVISE.say(text);
      assert.deepEqual((await ADVISE.answers(text, 2)).sort(), ["nova", "rex"]);
      assert.match(blockOf(await called({ model: NOVA, text })), /Nova, 3 of 3.*Pending ahead of you: Aria/s);
      release();
      await ADVISE.answers(text, 3);
    });
  });
}
