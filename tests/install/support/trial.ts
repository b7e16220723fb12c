// A gateway of its own for each way to install, and the team run that shows that the install works.
import assert from "node:assert/strict";
import { Gateway } from "../../../sandbox/gateway.ts";
import { startModel } from "../../../sandbox/model.ts";
import { connect } from "../../../sandbox/rpc.ts";
import { finish, order, play, script } from "../../gateway/support/script.ts";

const CHAT = "agent:main:main";
const TEAMS = {
  solo: { description: "Sweeps", coordination: "peer", members: { hand: { role: "Sweeps" } } },
};

play("solo", (turn) => finish(turn, "The floor is swept."));

/** Installs `source` in a new gateway, which is not yet started, and gives it a team. */
export async function installed(t, source, sections = {}) {
  const model = await startModel(script);
  const gateway = await Gateway.create({ model });
  t.after(async () => {
    if (t.passed === false) t.diagnostic(gateway.failure(t.name).message);
    await gateway.dispose();
    await model.close();
  });
  await gateway.install(source);
  gateway.editConfig(({ plugins }) => (plugins.entries.troupe.config = { teams: TEAMS, ...sections }));
  return gateway;
}

export async function setUp(gateway) {
  const { code, stdout, stderr } = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(code, 0, stdout + stderr);
}

/** Gives the reply to a message in webchat. */
export async function say(gateway, message) {
  const rpc = await connect(gateway);
  return rpc.chat(CHAT, message).finally(() => rpc.close());
}

export async function finishesARun(gateway) {
  assert.match(await say(gateway, order("solo", "Sweep the floor")), /^Started \w+\./);
  const rpc = await connect(gateway);
  const isEnding = ({ text }) => /^solo \w+ (is complete|failed|was canceled)/.test(text);
  const { text } = await rpc.waitForMessage(CHAT, isEnding).finally(() => rpc.close());
  assert.match(text, /is complete.*The floor is swept\./s);
}
