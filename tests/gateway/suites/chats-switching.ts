import assert from "node:assert/strict";
import { askedAbout, hasButtons, labelsOf, testIn } from "../support/chats-room.ts";

async function expectAnswer(room, text, agent) {
  const { mark, answer } = await room.ask(text);
  assert.deepEqual([askedAbout(mark), answer.account, answer.place], [[agent], "aria", room.place]);
}

/** Presses Coder under the list, and expects the next message to go there. */
async function chooseCoder(room, list) {
  assert.deepEqual(
    labelsOf(list).map((label) => /Aria|Rex|Nova|Coder/.exec(label)?.[0]),
    ["Aria", "Rex", "Nova", "Coder"],
  );
  room.press(list, /Coder/);
  // Feishu's plugin does not tell which message was pressed, so a new one says it.
  if (room.chat.platform === "feishu") await room.posted(/owner .*Coder/);
  else await room.settled(list, /owner .*Coder/);
  await expectAnswer(room, "Who is there?", "coder");
}

async function typed(room) {
  await room.command("/team status", /errands/);
  await chooseCoder(room, await room.command("/agent list", hasButtons));
  await room.command("/agent off", /Aria/);
  await expectAnswer(room, "And now?", "main");
  await expectAnswer(room, "code a parser", "coder");
  assert.equal(room.calls.filter(({ model }) => model === "main").length, 1, "a command reached a model");
}

async function fromMenu(room) {
  const slash = (command, wanted) => room.after(() => room.chat.slash(room.place, command, "aria"), wanted);
  await slash("/team status", /errands/);
  await slash("/agent rex", /Rex/);
  await expectAnswer(room, "Who is there?", "rex");
  await chooseCoder(room, await slash("/agent list", hasButtons));
  await slash("/agent off", /Aria/);
}

export function chatSwitchingSuite(chat) {
  testIn(
    chat,
    { usual: "thread", on: ["discord", "slack"] },
    "commands, a button and a prefix work after a mention",
    typed,
  );
  if (!chat.slash) return;
  // Slack has no slash commands in threads.
  const kinds = chat.platform === "slack" ? ["channel", "direct"] : undefined;
  testIn(chat, { kinds }, "commands work from the platform's menu", fromMenu);
}
