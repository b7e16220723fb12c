// The real Claude Code as the worker of a mixed team, in a real gateway.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCliModel } from "../../sandbox/cli-model.ts";
import { Gateway } from "../../sandbox/gateway.ts";
import { startModel } from "../../sandbox/model.ts";
import { startTelegram } from "../../sandbox/telegram.ts";
import { chatIn, shown } from "../gateway/support/chat.ts";
import { boss, handIn } from "../gateway/support/mixed-team.ts";
import { installTroupe } from "../gateway/support/operator.ts";
import { order, play, script } from "../gateway/support/script.ts";
import { newUser, PROGRAMS } from "./programs.ts";

const { claude } = PROGRAMS;

test("a native lead and Claude Code finish a run", async (t) => {
  const [model, telegram] = [await startModel(script), await startTelegram()];
  const coderModel = await startCliModel(({ text, toolResults }) =>
    toolResults.length === 0 ? { call: claude.team("team_task"), args: handIn(text) } : { say: "Over." },
  );
  const { env } = newUser(t, claude.user(coderModel.url, "dummy"));
  const gateway = await Gateway.create({ model: { url: model.url }, telegram, env });
  t.after(async () => {
    if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
    await gateway.dispose();
    await Promise.all([model.close(), coderModel.close(), telegram.close()]);
  });
  const members = { boss: { role: "Plans and sums up" }, coder: { role: "Writes code", ...claude.member } };
  const mixed = {
    description: "Writes programs",
    coordination: "orchestrator",
    orchestrator: "boss",
    members,
  };
  await installTroupe(gateway);
  gateway.editConfig((config) => (config.plugins.entries.troupe.config = { teams: { mixed } }));
  const setup = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(setup.code, 0, setup.stderr);
  await gateway.start();

  play("mixed", boss);
  const { say } = chatIn(telegram, shown);
  const result = await say(order("mixed", "a parser"), /^mixed \w+ (is complete|failed)/);
  assert.match(result, /is complete.*The coder says: Made it\./s);
  assert.match(await say("/team logs coder", /Log:/), /team: team_task .*COMPLETED/);
});
