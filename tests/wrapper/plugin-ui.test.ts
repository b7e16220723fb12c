// Setup's question about the host's custom plugin UI.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fakeHost, terminal, withSections } from "./support/onboarding.ts";

const TEAMS = {
  teams: { mine: { description: "Mine", coordination: "peer", members: { me: { role: "Works" } } } },
};
const settingOf = (host) => host.config.gateway?.controlUi?.experimental?.customPlugins;

test("--yes leaves it off, and says how to turn it on", async (t) => {
  const host = fakeHost(t);
  assert.match(await host.init("writing"), /can only read.*--custom-plugin-ui.*every installed plugin/);
  await host.setup({ yes: true });
  assert.equal(host.config.gateway, undefined);
});

test("a terminal is asked apart from the rest, and only a yes turns it on", async (t) => {
  const host = fakeHost(t, withSections(TEAMS));
  const left = terminal(t, "", "y", "yes", "y");
  assert.match(await host.setup({}), /covers every installed plugin[^]*Changes to openclaw.json/);
  assert.deepEqual([settingOf(host), host.writes], [undefined, 1]);
  assert.match(await host.setup({}), /\+ gateway.controlUi.experimental.customPlugins: true/);
  assert.deepEqual([settingOf(host), left], [true, []]);
});

test("the flag turns it on, later setups keep it, and removal takes it back", async (t) => {
  const host = fakeHost(t);
  assert.match(await host.init("writing", { yes: true, customPluginUi: true }), /every installed plugin/);
  assert.match(await host.setup({ yes: true }), /Already set up/);
  host.sections().teams.mine = TEAMS.teams.mine;
  await host.setup({ yes: true });
  assert.equal(settingOf(host), true);
  await host.setup({ yes: true, remove: true });
  assert.equal(host.config.gateway, undefined);
});

test("once the operator has turned it off or taken it out, setup does not bring it back", async (t) => {
  for (const experimental of [{ customPlugins: false }, {}]) {
    const host = fakeHost(t, withSections(TEAMS));
    await host.setup({ yes: true, customPluginUi: true });
    host.config.gateway.controlUi.experimental = experimental;
    await host.setup({ yes: true });
    assert.equal(settingOf(host), experimental.customPlugins);
  }
});

test("nobody is asked who has decided, or has no Control UI, and their own setting outlasts removal", async (t) => {
  const left = terminal(t, "y", "y", "y", "y");
  const cases = [
    [{ experimental: { customPlugins: true } }, {}],
    [{ experimental: { customPlugins: false } }, {}],
    [{ enabled: false }, {}],
    [{}, { customPluginUi: false }],
  ];
  for (const [controlUi, options] of cases) {
    const host = fakeHost(t, withSections(TEAMS, { gateway: { controlUi } }));
    assert.doesNotMatch(await host.setup(options), /every installed plugin/);
    await host.setup({ yes: true, remove: true });
    assert.deepEqual(host.config.gateway, { controlUi });
  }
  assert.deepEqual(left, []);
});
