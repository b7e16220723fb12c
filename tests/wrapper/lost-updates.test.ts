// The fake Telegram repeats a message only after the host's own loss, so that it hides none of Troupe's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startTelegram } from "../../sandbox/telegram.ts";

const LOCKED = "Failed to update plugin state entry. | another OpenClaw process owns state-lifecycle";
const DISPATCH_FAILED =
  "[telegram] dispatch failed: PluginStateStoreError: Failed to update plugin state entry.";
const kept = (update, why) => `[telegram] spooled update ${update} failed; keeping for retry: ${why}`;

/** What each bot has heard of a message in a group, once the log has those lines about the second's copy. */
async function heardAfter(t, linesAbout) {
  t.mock.method(console, "error", () => {});
  const telegram = await startTelegram(["aria", "rex"]);
  t.after(() => telegram.close());
  const poll = async ({ token }) =>
    (await (await fetch(`${telegram.url}/bot${token}/getUpdates`)).json()).result;
  telegram.say("Hello", { chat: -1 });
  const [{ update_id }] = await poll(telegram.bots[1]);
  linesAbout(update_id).forEach(telegram.hearLog);
  return Promise.all(telegram.bots.map(async (bot) => (await poll(bot)).map(({ message }) => message)));
}

test("a message whose dispatch failed on the host's lock comes again, to that bot alone, with a new id", async (t) => {
  const [aria, rex] = await heardAfter(t, (id) => [DISPATCH_FAILED, kept(id, LOCKED)]);
  assert.deepEqual([aria.length, ...rex.map(({ text }) => text)], [1, "Hello", "Hello"]);
  assert.notEqual(rex[0].message_id, rex[1].message_id);
});

test("a message that failed before its dispatch, or for another reason, does not", async (t) => {
  const [, rex] = await heardAfter(t, (id) => [
    kept(id, LOCKED),
    "[telegram] dispatch failed: Error: a plugin threw",
    kept(id, "a plugin threw"),
  ]);
  assert.equal(rex.length, 1);
});
