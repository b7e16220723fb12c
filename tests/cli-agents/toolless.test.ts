// A member with no tools whose model the host runs through the real Claude Code.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startCliModel } from "../../sandbox/cli-model.ts";
import { Gateway } from "../../sandbox/gateway.ts";
import { installTroupe } from "../gateway/support/operator.ts";
import { BIN, newUser, PROGRAMS } from "./programs.ts";

const MODEL = "anthropic/claude-opus-5";

test("the host's claude-cli runtime answers for a member with no tools", async (t) => {
  const model = await startCliModel(() => ({ say: "Bees carry pollen." }));
  const user = PROGRAMS.claude.user(model.url, "dummy");
  const { env } = newUser(t, { files: {}, env: {} });
  // The host passes on none of these variables, so a launcher points the program at the scripted model.
  const variables = Object.entries(user.env).map(([name, value]) => `${name}=${value}`);
  const launcher = `#!/bin/sh\n${variables.join(" ")} exec "${BIN}/claude" "$@"\n`;
  writeFileSync(join(env.HOME, "claude"), launcher, { mode: 0o755 });
  env.PATH = `${env.HOME}:${env.PATH}`;
  const config = {
    models: { mode: "merge" },
    agents: { defaults: { models: { [MODEL]: { agentRuntime: { id: "claude-cli" } } } } },
    plugins: { allow: ["anthropic"] },
  };
  const gateway = await Gateway.create({ model: { url: model.url }, env, config });
  t.after(async () => {
    if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
    await gateway.dispose();
    await model.close();
  });
  const members = { writer: { role: "You write short texts.", tools: "none", model: MODEL } };
  const notes = { description: "Writes", coordination: "peer", members };
  await installTroupe(gateway);
  gateway.editConfig(({ plugins }) => (plugins.entries.troupe.config = { teams: { notes } }));
  const setup = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(setup.code, 0, setup.stderr);
  await gateway.start();

  const { code, stdout, stderr } = await gateway.cli("troupe", "run", "notes", "Why do bees matter?");
  assert.equal(code, 0, stderr);
  assert.equal(stdout.trim(), "Bees carry pollen.");
  const [call, ...others] = model.log.filter(({ text }) => text.includes("You write short texts."));
  assert.deepEqual([call.tools, others], [[], []]);
  assert.match(call.text, /Why do bees matter\?/);
});
