// A scheduled run that a crash interrupts.
import assert from "node:assert/strict";
import { GROUP } from "../../../sandbox/telegram.ts";
import { shown } from "./chat.ts";
import { finish, hang, play, seat } from "./script.ts";
import { PAID } from "./unattended.ts";
import { gateway, model, posted, say, steerSchedule, telegram, turnsOf } from "./world.ts";

/** Lets the schedule's next time come. Gives a function that waits for its run, whose first turn hangs. */
export async function stallSchedule() {
  let turns = 0;
  play("watch", (turn) =>
    turns++ === 0 ? hang() : { ...finish(turn, "There are 4711 sheep."), usage: PAID },
  );
  const since = model.log.length;
  await steerSchedule("resume");
  await say("ping", /^pong/, { chat: GROUP });
  return async () => {
    const call = await model.waitFor((call) => seat(call).team === "watch", { since });
    await steerSchedule("pause");
    return seat(call).run;
  };
}

export async function assertScheduleReports(run) {
  const ending = new RegExp(`^Schedule nightly: watch ${run} is complete`);
  const { text, chat } = await posted(ending);
  assert.equal(chat, GROUP);
  assert.match(
    text,
    /\nCost: at least \$1\.25 \(2 turns, 1600 tokens, 1000 of them cached.*\n\nThere are 4711 sheep\.$/,
  );
  assert.match(
    turnsOf(run)[1]
      .messages.map(({ text }) => text)
      .join("\n"),
    /The gate of nightly is open/,
  );
  assert.ok(await agentKnows("4711 sheep", { chat: GROUP }));
  assert.ok(!(await agentKnows("4711 sheep")));
  assert.equal(telegram.log.filter((post) => ending.test(shown(post))).length, 1);
  const [listed, costs] = await Promise.all([
    gateway.cli("troupe", "schedules", "--json"),
    gateway.cli("troupe", "costs"),
  ]);
  const [{ name, last_run, paused }] = JSON.parse(listed.stdout).schedules;
  assert.deepEqual([name, last_run, paused], ["nightly", run, true]);
  assert.match(costs.stdout, /watch .*\$1\.25/);
}

async function agentKnows(words, origin) {
  const since = model.log.length;
  await say("ping", /^pong/, origin);
  const call = await model.waitFor((call) => !seat(call).team && call.prompt.includes("ping"), { since });
  return call.messages.some(({ text }) => text.includes(words));
}
