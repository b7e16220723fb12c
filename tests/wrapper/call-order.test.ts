// A chat message may be answered at once, and must still never overtake an earlier call.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Config, Engine } from "../../ts-wrapper/src/native/addon.ts";
import "./support/staged.ts";

const switching = { rules: [{ agent: "rex", sticky: ["stay"] }] };
const host = {
  agents: { entries: { main: {}, rex: {} } },
  plugins: { entries: { troupe: { config: { switching } } } },
};

test("a message sees the switch that the one before it made, and none is answered after close", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "troupe-order-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const engine = await Engine.open(folder, new Config(host, folder));
  const chat = (conversation, text) =>
    engine.call({
      type: "chat",
      origin: { agent: "main", channel: "telegram", conversation, sender: "7" },
      message: { text, authorized: true },
    });

  for (let room = 0; room < 50; room++) {
    const answered = [];
    const texts = ["hello", "stay", "hello again"];
    await Promise.all(texts.map(async (text) => answered.push([text, (await chat(`${room}`, text)).agent])));
    assert.deepEqual(answered, [
      ["hello", "main"],
      ["stay", "rex"],
      ["hello again", "rex"],
    ]);
  }
  await engine.close();
  await assert.rejects(chat("99", "hello"), /Troupe has stopped/);
});
