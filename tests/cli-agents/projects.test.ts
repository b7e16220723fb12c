// The real Claude Code and Codex, each in a task's worktree, in a real gateway.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startCliModel } from "../../sandbox/cli-model.ts";
import { Gateway } from "../../sandbox/gateway.ts";
import { startModel } from "../../sandbox/model.ts";
import { startTelegram } from "../../sandbox/telegram.ts";
import { chatIn, shown } from "../gateway/support/chat.ts";
import { lead } from "../gateway/support/coding.ts";
import { handIn } from "../gateway/support/mixed-team.ts";
import { installTroupe } from "../gateway/support/operator.ts";
import { makeRepository } from "../gateway/support/repository.ts";
import { order, play, script } from "../gateway/support/script.ts";
import { newUser, PROGRAMS } from "./programs.ts";

const { claude, codex } = PROGRAMS;
const GUIDE = "Every page has a title.";
const FILES = { "AGENTS.md": GUIDE, "home.txt": "Old\n", "about.txt": "Old\n" };
const PLAN = [
  { name: "home", description: "Rewrite the home page", assign_to: "claude" },
  { description: "Rewrite the about page", assign_to: "codex", depends_on: ["home"] },
];
const PATCH = "*** Begin Patch\n*** Update File: about.txt\n@@\n-Old\n+By Codex\n*** End Patch";

/** The model's text is JSON, in which a line ends with a backslash and an n. */
const folderIn = (text) => /## Your folder\\n(.*?)\\n/.exec(text)[1];

/** A model that takes these steps, and then hands in. */
function modelFor(program, steps) {
  return startCliModel(({ text, toolResults }) => {
    const complete = { call: program.team("team_task"), args: handIn(text) };
    return [...steps(folderIn(text)), complete][toolResults.length] ?? { say: "Over." };
  });
}

test("Claude Code and Codex each edit a file in a worktree, and the branch gets only that", async (t) => {
  const [model, telegram] = [await startModel(script), await startTelegram()];
  const ofClaude = await modelFor(claude, (folder) => [
    claude.read(join(folder, "home.txt")),
    claude.write(join(folder, "home.txt"), "By Claude Code\n"),
  ]);
  const ofCodex = await modelFor(codex, () => [
    codex.shell("cat home.txt && git log -1 --format=%s"),
    { call: "apply_patch", args: PATCH },
  ]);
  t.after(() => Promise.all([model, ofClaude, ofCodex, telegram].map((server) => server.close())));
  // Before the home that it is in is removed.
  t.after(() => {
    if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
    return gateway.dispose();
  });
  const users = [claude.user(ofClaude.url, "dummy"), codex.user(ofCodex.url, "dummy")];
  const [files, variables] = ["files", "env"].map((key) => Object.assign({}, ...users.map((it) => it[key])));
  const { env } = newUser(t, { files, env: { ...variables, GIT_CONFIG_NOSYSTEM: "1" } });
  // Codex may write anywhere in the temporary folder, so a worktree there would prove nothing.
  const gateway = await Gateway.create({ model: { url: model.url }, telegram, env, parent: env.HOME });

  const site = makeRepository(env.HOME, "site", FILES);
  const owners = site.ownersState();
  const editing = ({ member }) => ({
    role: "Writes",
    ...member,
    cli_options: { ...member.cli_options, edit: true },
  });
  const web = {
    description: "Writes pages",
    coordination: "orchestrator",
    orchestrator: "boss",
    projects: ["site"],
    members: { boss: { role: "Plans and sums up" }, claude: editing(claude), codex: editing(codex) },
  };
  const projects = { site: { path: site.path, verify: ["grep", "By", "home.txt"] } };
  await installTroupe(gateway);
  gateway.editConfig((config) => (config.plugins.entries.troupe.config = { projects, teams: { web } }));
  const setup = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(setup.code, 0, setup.stderr);
  await gateway.start();

  play("web", (turn) => lead(turn, PLAN, "Both pages are new."));
  const result = await chatIn(telegram, shown).say(
    order("web", "new pages"),
    /^web \w+ (is complete|failed)/,
  );
  assert.match(result, /is complete.*Branch troupe\/r0001 in site/s);
  const branch = "troupe/r0001";
  assert.deepEqual(
    site.steps(branch).map((commit) => site.git("show", "--format=", "--name-only", commit)),
    ["home.txt", "about.txt"],
  );
  assert.equal(site.git("show", `${branch}:home.txt`, `${branch}:about.txt`), "By Claude Code\nBy Codex");
  assert.match(ofCodex.log.at(-1).toolResults[0], /By Claude Code.*Rewrite the home page/s);
  for (const { log } of [ofClaude, ofCodex]) assert.ok(log[0].text.includes(GUIDE));
  assert.notEqual(folderIn(ofClaude.log[0].text), folderIn(ofCodex.log[0].text));
  assert.deepEqual([site.ownersState(), site.worktrees()], [owners, [site.path]]);
});
