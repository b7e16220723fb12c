import assert from "node:assert/strict";
import { test } from "node:test";
import { viaTeam } from "../support/chats-model.ts";
import { hasButtons, isProgress, newRoom } from "../support/chats-room.ts";
import { boot, chats, gateway } from "../support/chats.ts";
import { finish } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";

async function leaveWaiting(chat) {
  const room = newRoom(chat);
  await room.ask("Check it", { play: viaTeam("audit", (turn) => finish(turn, "Checked.")) });
  const approval = await room.posted(hasButtons);
  const progress = await room.posted((post) => isProgress(post) && /waits for a person/.test(post.text));
  return { room, approval, progress };
}

async function approve({ room, approval, progress }) {
  room.press(approval, /Approve/);
  // Telegram's plugin tells only the username of someone who has not written since the restart.
  await room.settled(approval, /(owner|user\d+) approved it/);
  await room.settled(progress, /has finished/);
  assert.deepEqual(room.posts.filter(isProgress), [progress]);
}

export function chatRestartSuite() {
  test("after a restart an old button works, and the same progress message is edited", SLOW, async (t) => {
    const waiting = await Promise.all(chats.map(leaveWaiting));
    await gateway.stop();
    await boot();
    for (const run of waiting) await t.test(`on ${run.room.chat.platform}`, () => approve(run));
  });
}
