import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { steer, useTool } from "../support/echo.ts";
import { handed, send, steps } from "../support/handoffs.ts";
import { editConfig, irc, modelOf, NICKS, onIrc } from "../support/rooms.ts";
import { finish, seat } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { ARIA, askedAbout, REX, SINGLE } from "../support/turns.ts";

export function ircTextSuite() {
  describe("on IRC", () => {
    test("a hand-off's result and a command's reply arrive as written", async (t) => {
      const direct = { chat: "aria_bot", from: NICKS.friend };
      steer(t, { model: ARIA, text: "Which type?" }, steps(send("rex", "name the type"), "Passed on."));
      steer(t, handed("rex", "name the type"), steps("It is Vec<String>, not <b>Box</b>."));
      assert.match(
        await onIrc.say("Which type?", /It is Vec/, direct),
        /It is Vec<String>, not <b>Box<\/b>\./,
      );
      assert.match(
        await onIrc.say("/team why Vec<String>", /There is no task/, direct),
        /"Vec<\u2060String>"/,
      );
    });

    test("a team is started, and its result arrives", async (t) => {
      const start = useTool("team_run", { action: "start", team: "errands", goal: "bread" });
      steer(t, { model: ARIA, text: "Have the team buy bread" }, start);
      steer(t, { model: modelOf("counsel") }, (call) =>
        finish({ ...call, ...seat(call) }, "Bread is bought."),
      );
      const since = irc.log.length;
      await onIrc.say("Have the team buy bread", /errands r\d+ is complete/, {
        chat: "aria_bot",
        from: NICKS.friend,
      });
      await onIrc.posted(/Bread is bought\./, since);
    });

    test(
      "a bot whose nick was taken answers to the one that it got, and its owner is a person",
      SLOW,
      async (t) => {
        const room = SINGLE.irc;
        await editConfig(t, ({ channels }) => {
          channels.irc.accounts.rex = { nick: NICKS.friend, username: "rex_bot" };
          // A bot keeps the config that it connected with, and this has them all reconnect.
          channels.irc.realname = "A bot";
        });
        t.after(() => irc.waitForBots());
        const spare = await irc.waitForNick(/^bob_/);
        await Promise.all([/^aria_bot$/, /^nova_bot$/].map(irc.waitForNick));
        // Troupe still knows Rex by its last nick.
        await room.drain();

        room.say(`${spare}: is that you?`);
        assert.deepEqual(await room.answers("is that you?", 1), ["rex"]);
        room.say("Bob here, who is first?", { from: NICKS.friend });
        await room.answers("who is first?", 1);
        await room.drain();
        assert.deepEqual([`${spare}: is that you?`, "Bob here, who is first?"].map(askedAbout), [
          [REX],
          [ARIA],
        ]);
      },
    );
  });
}
