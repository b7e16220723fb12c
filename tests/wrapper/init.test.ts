// `openclaw troupe init`, on the real addon.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fakeHost, terminal, TWO_BOTS, withSections } from "./support/onboarding.ts";

const MINE = { description: "Mine", coordination: "peer", members: { me: { role: "Works" } } };

function fileWith(host, bytes) {
  const path = join(host.stateDir, "team.json5");
  writeFileSync(path, bytes);
  return path;
}

for (const starter of ["software", "research", "writing"]) {
  test(`${starter} is written as in examples/, with its agents, in one write`, async (t) => {
    const host = fakeHost(t);
    assert.match(await host.init(starter), new RegExp(`\n  openclaw troupe run ${starter} "<goal>"\n$`));
    const { teams } = JSON.parse(readFileSync(`examples/${starter}.json`, "utf8"));
    assert.deepEqual([host.sections(), host.writes], [{ teams }, 1]);
    assert.ok(teams[starter].workflow.budget.max_turns && teams[starter].workflow.budget.max_tokens);
    assert.match(await host.setup({}), /Already set up/);
    const { code, text } = await host.doctor();
    assert.equal(code, 0);
    assert.match(text, /gateway is not running[^]*\n0 errors, 1 warning\.\n$/);
  });
}

test("the command that it suggests has each input that a run must be given", async (t) => {
  const host = fakeHost(t);
  const inputs = { "part no": {}, publish: { default: false }, size: {} };
  const from = fileWith(host, JSON.stringify({ teams: { mine: { ...MINE, workflow: { inputs } } } }));
  const last = (await host.init(undefined, { yes: true, from })).split("\n").at(-2);
  assert.equal(
    last,
    `  openclaw troupe run mine "<goal>" --input 'part no'='<value>' --input size='<value>'`,
  );
});

test("with no name the starters are listed, and a wrong name or --yes alone is refused", async (t) => {
  const host = fakeHost(t);
  assert.match(await host.init(undefined, {}), /1\. software .*\n.*research .*\n.*writing .*\n.*room /);
  await assert.rejects(host.init("sofware"), /no starter "sofware"[^]*software/);
  await assert.rejects(host.init(undefined), /--yes needs a starter/);
  assert.equal(host.writes, 0);
});

test("on a terminal it asks which starter, about plugin UI, and then once whether to write", async (t) => {
  const host = fakeHost(t);
  const left = terminal(t, "2", "n", "n", "Writing", "n", "y");
  await assert.rejects(host.init(undefined, {}), /Nothing was written/);
  await host.init(undefined, {});
  assert.deepEqual([Object.keys(host.sections().teams), host.writes, left], [["writing"], 1, []]);
});

test("--dry-run, and no terminal without --yes, leave no trace", async (t) => {
  const host = fakeHost(t);
  const preview = await host.init("software", { dryRun: true, yes: true });
  assert.match(preview, /\+ agents\.entries\.at--software--lead[^]*\+ plugins.*teams\.software\.description/);
  await assert.rejects(host.init("software", {}), /Add --yes/);
  assert.deepEqual([host.writes, readdirSync(host.stateDir)], [0, []]);
});

test("a team of the same name stays, and --name adds the starter beside it", async (t) => {
  const host = fakeHost(t, withSections({ teams: { Software: MINE } }));
  assert.match(await host.init("software"), /You have a team named software.*--name/);
  assert.deepEqual(host.sections().teams, { Software: MINE });
  assert.match(await host.init("software", { yes: true, name: "web shop" }), /run 'web shop' "<goal>"/);
  assert.deepEqual(Object.keys(host.sections().teams), ["Software", "web shop"]);
  assert.match(await host.init("software", { yes: true, name: "web shop" }), /Nothing to change/);
  for (const [name, cause] of [
    ["a/b", /has errors/],
    ["", /has errors/],
    ["_x", /comment/],
  ])
    await assert.rejects(host.init("software", { yes: true, name }), cause);
  await assert.rejects(host.init("room", { yes: true, name: "x" }), /renames a single team/);
});

test("a broken config, or an agent that a member would take over, stops it", async (t) => {
  const broken = fakeHost(t, withSections({ teams: "oops" }));
  await assert.rejects(broken.init("software"), /run init again:\n {2}teams: /);
  const taken = fakeHost(t, {
    agents: { entries: { "at--software--lead": { tools: { allow: ["exec"] } } } },
  });
  await assert.rejects(taken.init("software"), /You have an agent at--software--lead.*--name/);
  assert.equal(broken.writes + taken.writes, 0);
});

test("setup --remove takes back the agents and leaves the team", async (t) => {
  const host = fakeHost(t);
  await host.init("research");
  await host.setup({ remove: true, yes: true });
  assert.deepEqual(host.config, withSections({ teams: { research: host.sections().teams.research } }));
});

test("the room seats the agents that have bots, and names the rest", async (t) => {
  const host = fakeHost(t, { ...TWO_BOTS, agents: { entries: { ...TWO_BOTS.agents.entries, cy: {} } } });
  await host.init("software");
  assert.match(await host.init("room"), /Note: Not in the room: cy\./);
  assert.deepEqual(host.sections().turns.companions, { aria: {}, bo: {} });
  assert.deepEqual(host.sections().handoff.agents, ["aria", "bo"]);
  assert.equal((await host.doctor()).code, 0);
});

test("the room says what a host with one agent and no bot lacks", async (t) => {
  const host = fakeHost(t);
  assert.match(await host.init("room"), /main has no bot.*channels add.*\n.*takes two agents.*agents add/);
  assert.deepEqual(host.sections().turns.companions, { main: {} });
  assert.equal((await host.doctor()).code, 0);
});

test("the room leaves the operator's sections and settings as they are", async (t) => {
  const sections = { turns: { mode: "single", companions: { bo: "Bo" } }, handoff: false };
  const agents = { ...TWO_BOTS.agents, defaults: { silentReply: { group: "disallow" } } };
  const host = fakeHost(t, withSections(sections, { ...TWO_BOTS, agents }));
  assert.doesNotMatch(await host.init("room"), /^ {2}- /m);
  assert.deepEqual([host.sections(), host.config.agents], [sections, agents]);
});

test("--from takes a file as people save it, and writes nothing of one with errors", async (t) => {
  const host = fakeHost(t);
  const from = (bytes) => host.init(undefined, { yes: true, from: fileWith(host, bytes) });
  await assert.rejects(from("{teams: {x: {descripton: 'd'}}}"), /teams\.x\.descripton: .*Did you mean/);
  await assert.rejects(from("{team: {}}"), /team: .*Did you mean "teams"/);
  await assert.rejects(from("{teams: "), /Not valid JSON/);
  await assert.rejects(
    from("{teams: {x: {requesters: [{key: 'hunter22'}]}}}"),
    /^(?!.*hunter22).*requesters/s,
  );
  const room = fileWith(host, "{turns: {discordBotToken: 'hunter22'}}");
  assert.match(await host.init(undefined, { dryRun: true, from: room }), /discordBotToken: \[hidden]/);
  await assert.rejects(from("[]"), /nothing to add/);
  await assert.rejects(from(Buffer.from([0xfc])), /cannot be read as text/);
  await assert.rejects(host.init("room", { from: "x" }), /not both/);
  assert.equal(host.writes, 0);
  const marked = `\ufeff{teams: {bücher: ${JSON.stringify(MINE)}},\r\nswitching: {}} // mine`;
  for (const bytes of [Buffer.from(marked), Buffer.from(marked, "utf16le").swap16()])
    assert.match(await host.init(undefined, { dryRun: true, from: fileWith(host, bytes) }), /bücher/);
  await from(Buffer.from(marked, "utf16le"));
  assert.deepEqual(host.sections(), { teams: { bücher: MINE }, switching: {} });
});
