import assert from "node:assert/strict";
import { test } from "node:test";
import { abilities, shownButtons } from "../../ts-wrapper/src/host/chat/platforms.ts";

const BUTTONS = [{ label: "Approve", value: "1.0.a" }];

test("the engine is told of no edits where any account has them turned off", () => {
  const channels = {
    telegram: { accounts: { aria: {}, rex: { actions: { editMessage: false } } } },
    discord: { actions: { messages: false } },
    slack: { actions: { messages: false }, accounts: { aria: { actions: { messages: true } } } },
  };
  const edits = (cfg) =>
    ["telegram", "discord", "slack", "irc", "*"].map((name) => abilities(cfg)[name].edits);
  assert.deepEqual(edits({}), [true, true, true, false, false]);
  assert.deepEqual(edits({ channels }), [false, false, true, false, false]);
});

test("no buttons are shown where the host would not pass a press on", () => {
  const shows = (channel, settings, conversation = "channel:1") =>
    shownButtons({ channels: { [channel]: settings } }, { channel, conversation }, BUTTONS).length > 0;
  const onTelegram = (capabilities) =>
    ["telegram:42", "telegram:-1001"].map((chat) => shows("telegram", { capabilities }, chat));
  assert.deepEqual(onTelegram(undefined), [true, true]);
  assert.deepEqual(onTelegram({ inlineButtons: "off" }), [false, false]);
  assert.deepEqual(onTelegram({ inlineButtons: "dm" }), [true, false]);
  assert.deepEqual(onTelegram({ inlineButtons: "group" }), [false, true]);
  assert.deepEqual(onTelegram(["inlineButtons"]), [true, true]);
  assert.deepEqual(onTelegram(["other"]), [false, false]);
  assert.deepEqual(
    [shows("discord", {}), shows("discord", { agentComponents: { enabled: false } })],
    [true, false],
  );
  assert.deepEqual([shows("irc", {}), shows("constructor", {})], [false, false]);
});
