// What `init`, `doctor` and `setup --remove` make of a real repository.
import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fakeHost, terminal, withSections } from "./support/onboarding.ts";
import { GIT_ENV, newFolder, newRepository, writeFiles } from "./support/repository.ts";
import { findProgram } from "../../sandbox/programs.ts";

const YES = { yes: true };
const NODE = {
  "package.json": '{"scripts":{"test":"node --test"}}',
  "package-lock.json": "{}",
  "src/a.js": "",
};
const LATER = /Note: .*openclaw troupe init software --project <folder>/;
const projectsOf = (host) => [host.sections().projects, host.sections().teams.software.projects];

test("software takes the repository that it is run in, with its guessed commands", async (t) => {
  const [host, { path }] = [fakeHost(t), newRepository({ ...NODE, ".gitignore": ".env\n", ".env": "A=1" })];
  const preview = await host.init("software", { dryRun: true }, join(path, "src"));
  assert.match(
    preview,
    /set up with: npm ci\n.*passes: npm test\n.*\.env.*\n.*shop\.copy '\["\.env"]'\n.*--no-project/,
  );
  await assert.rejects(host.init("software", {}, path), /Add --yes/);
  assert.equal(host.writes, 0);
  await host.init("software", YES, join(path, "src"));
  assert.deepEqual(projectsOf(host), [
    { shop: { path, setup: ["npm", "ci"], verify: ["npm", "test"] } },
    ["shop"],
  ]);
  assert.equal(await host.problems("projects"), "");
  assert.match(await host.init("software", YES, path), /Nothing to change/);
});

test("on a terminal it asks first, and a no leaves the repository out", async (t) => {
  const [declined, agreed, { path }] = [fakeHost(t), fakeHost(t), newRepository({ ".env": "TRACKED=1" })];
  const left = terminal(t, "what?", "n", "n", "y", "", "n", "y");
  assert.match(await declined.init("software", {}, path), LATER);
  const text = await agreed.init("software", {}, path);
  assert.match(text, /No test command could be guessed/);
  assert.doesNotMatch(text, /\.env/);
  assert.deepEqual(
    [projectsOf(declined), projectsOf(agreed), left],
    [[undefined, undefined], [{ shop: { path } }, ["shop"]], []],
  );
});

test("it offers no plain folder, home or agent's workspace, and nothing with --no-project or to another starter", async (t) => {
  const [workspace, shop] = [newRepository().path, newRepository().path];
  const places = [
    () => newFolder(),
    () => newRepository({}, GIT_ENV.HOME).path,
    (host) => newRepository({}, join(host.stateDir, "workspace")).path,
    () => workspace,
  ];
  for (const place of places) {
    const host = fakeHost(t, { agents: { entries: { main: { workspace } } } });
    assert.match(await host.init("software", YES, place(host)), LATER);
    assert.deepEqual(projectsOf(host), [undefined, undefined]);
  }
  const host = fakeHost(t);
  assert.doesNotMatch(await host.init("software", { ...YES, project: false }, shop), LATER);
  await host.init("writing", YES, shop);
  assert.match(await host.init("software", YES, shop), /Nothing to change/);
  assert.equal(host.sections().projects, undefined);
});

test("--project adds to a team that is there, under a free name, and once for each repository", async (t) => {
  const host = fakeHost(t);
  await host.init("software");
  const folders = ["shop", "Shop", "_my café.v2: *", "prototype", "___"].map((name) =>
    join(newFolder(), name),
  );
  for (const folder of folders)
    await host.init("software", { ...YES, project: newRepository({}, folder).path });
  const names = ["shop", "Shop-2", "my-café-v2", "prototype-2", "project"];
  const projects = Object.fromEntries(names.map((name, at) => [name, { path: folders[at] }]));
  assert.deepEqual(projectsOf(host), [projects, names]);

  const here = newFolder();
  symlinkSync(folders[0], join(here, "link"));
  assert.match(await host.init("software", { ...YES, project: "link" }, here), /Nothing to change/);
  const text = await host.init("software", { ...YES, name: "second", project: "link" }, here);
  assert.match(text, /your project shop[^]*run second "<goal>" --project shop\n/);
  assert.deepEqual([host.sections().projects, host.sections().teams.second.projects], [projects, ["shop"]]);
});

test("--project is refused with no repository or no team", async (t) => {
  const [host, { path }] = [fakeHost(t), newRepository()];
  for (const project of [newFolder(), "missing", "README.md", ""])
    await assert.rejects(host.init("software", { ...YES, project }, path), /git finds none/);
  await assert.rejects(host.init("room", { ...YES, project: path }), /adds no team/);
  assert.equal(host.writes, 0);
});

test("doctor examines the repositories before setup too, with the gateway's PATH and variables", async (t) => {
  const [{ path }, bin] = [newRepository(), newFolder()];
  const projects = {
    shop: { path, verify: ["shop-test"] },
    old: { path, base: "main" },
    gone: { path: "gone" },
  };
  const dev = { description: "d", coordination: "peer", members: { a: { role: "A" } }, projects: ["shop"] };
  const host = fakeHost(t, withSections({ projects, teams: { dev } }));
  process.env.CARGO_TARGET_DIR = newFolder();
  t.after(() => delete process.env.CARGO_TARGET_DIR);
  const said = await host.problems("projects");
  for (const line of [
    /^error: projects\.shop\.verify: shop-test/m,
    /^error: projects\.old\.base: /m,
    /^error: projects\.gone\.path: /m,
    /^warning: .*CARGO_TARGET_DIR/m,
  ])
    assert.match(said, line);

  symlinkSync(process.execPath, join(bin, "shop-test"));
  const health = {
    pid: 1,
    host_version: "2026.9.6",
    folder: "",
    plugins: [],
    ready_teams: [],
    variables: ["HOME"],
  };
  const gateway = async () => ({
    state: "answering",
    ...health,
    path: `${bin}:${dirname(findProgram("git"))}`,
  });
  assert.doesNotMatch(await host.problems("projects", { gateway }), /projects\.shop/);
});

test("setup --remove leaves worktrees, and says that they may hold work", async (t) => {
  const host = fakeHost(t);
  await host.init("software", { ...YES, project: newRepository().path });
  const draft = "plugins/troupe/worktrees/r0001/t0001/draft.txt";
  writeFiles(host.stateDir, { [draft]: "Half" });
  assert.match(await host.setup({ ...YES, remove: true }), /worktrees may hold work/);
  assert.ok(existsSync(join(host.stateDir, draft)) && host.sections().projects.shop);
});
