// A team in a real repository, from the request in a chat to the pull request.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, test } from "node:test";
import { branchOf, exec, folderOf, handIn, isRevision, lead, read, write } from "../support/coding.ts";
import { github, GUIDE, heldGit, shop, SHOP_FILES } from "../support/projects.ts";
import { writeFiles } from "../support/repository.ts";
import { improvise, play, seat, toolNames } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import {
  callsOf,
  completed,
  ensureSetUp,
  folder,
  gateway,
  GUEST,
  model,
  say,
  start,
} from "../support/world.ts";

const GOAL = "Rename price to cents, and add a receipt";
const RESULT = "The shop has receipts.";
const PLAN = [
  { description: "Rename price to cents", assign_to: "ada" },
  { description: "Add a receipt", assign_to: "ben" },
];
const LOOKS = [
  { call: "team_files", args: { action: "list", path: "src" } },
  { call: "team_files", args: { action: "search", text: "PRICE(" } },
  read("src/prices.js"),
];
const CHECK = exec("pwd -P && node check.js");
const renamed = (path) => write(path, SHOP_FILES[path].replace(/price\b/, "cents"));
const receipt = (name) => write("src/receipt.js", `exports.line = require("./prices.js").${name}() + "c";\n`);

/** Ada renames a function, while Ben adds a call of it. */
function playTeam() {
  const begun = { ada: Promise.withResolvers(), ben: Promise.withResolvers() };
  const adaHasLanded = heldGit.holdNextMove().then((git) => git.end());
  play("devs", async (turn) => {
    const { member, step } = turn;
    if (member === "lead") return lead(turn, PLAN, RESULT, LOOKS);
    if (member === "critic") return [handIn(turn, "Looks right.")][step];
    if (isRevision(turn)) return [read("src/receipt.js"), receipt("cents"), handIn(turn)][step];
    // Neither is answered until both have asked, so the run ends only if they overlap.
    begun[member].resolve();
    await Promise.all([begun.ada.promise, begun.ben.promise]);
    if (member === "ada")
      return [renamed("src/prices.js"), renamed("src/cart.js"), CHECK, handIn(turn)][step];
    if (step === 1) await adaHasLanded;
    return [receipt("price"), CHECK, handIn(turn)][step];
  });
}

export function projectsSuite() {
  describe("a team in a repository", () => {
    let run, branch, handOver, owners, hooks;
    const callsBy = (member) => callsOf(run).filter((call) => seat(call).member === member);
    const turnsBy = (member) => callsBy(member).filter(({ step }) => step === 0);
    const resultsAt = (member, step) => callsBy(member).find((call) => call.step === step).toolResults;

    before(async () => {
      await ensureSetUp();
      [owners, hooks] = [shop.ownersState(), shop.hooksRun()];
      playTeam();
      run = await start("devs", GOAL);
      branch = branchOf(run);
      handOver = (await completed(run)).text;
    });

    test("a lead without exec lists, searches and reads the files", () => {
      const tools = toolNames(turnsBy("lead")[0]);
      assert.deepEqual([tools.includes("team_files"), tools.includes("exec")], [true, false]);
      const [listed, found, content] = resultsAt("lead", LOOKS.length);
      assert.match(listed, /cart\.js.*prices\.js/s);
      assert.doesNotMatch(listed, /check\.js/);
      assert.match(found, /src\/cart\.js.*exports\.total/s);
      assert.match(content, /exports\.price = /);
    });

    test("each author works in a worktree of its own, and is told of it, its files and AGENTS.md", () => {
      const folders = ["ada", "ben"].map((member) => {
        const [turn] = turnsBy(member);
        assert.ok(turn.system.includes(GUIDE));
        assert.match(turn.prompt, /## In your folder\n.*check\.js.*src\//s);
        assert.doesNotMatch(turn.prompt, /scratch\.txt/);
        assert.equal(dirname(dirname(folderOf(turn))), join(realpathSync(folder), "worktrees"));
        return folderOf(turn);
      });
      assert.notEqual(folders[0], folders[1]);
      assert.equal(resultsAt("ada", 3)[2].trim(), `${folders[0]}\n2 modules load`);
      assert.equal(resultsAt("ben", 2)[1].trim(), `${folders[1]}\n3 modules load`);
    });

    test("work that passes alone and fails when merged goes back with the output, to the same worktree", () => {
      assert.deepEqual([turnsBy("ada").length, turnsBy("ben").length], [1, 2]);
      const [first, revision] = turnsBy("ben");
      assert.match(revision.prompt, /verify command failed on your work.*\.price is not a function/s);
      assert.equal(folderOf(revision), folderOf(first));
      assert.match(callsBy("ben").at(-1).toolResults[0], /\.price\(\) \+ "c"/);
    });

    test("the reviewer gets each task's diff, and only once it passes", () => {
      const [ofAda, ofBen, ...more] = turnsBy("critic").map(({ prompt }) => prompt);
      assert.match(ofAda, /-exports\.price = .*\+exports\.cents = /s);
      assert.match(ofBen, /\+exports\.line = .*\.cents\(\)/);
      assert.doesNotMatch(ofBen, /-exports\.price = /);
      assert.deepEqual(more, []);
    });

    test("the branch has both changes and nothing else, and passes at every step", () => {
      assert.deepEqual(shop.changed(branch), ["src/cart.js", "src/prices.js", "src/receipt.js"]);
      const outputs = shop.steps(branch).map((commit) => {
        const cwd = shop.export(commit);
        writeFiles(cwd, { ".env": "", "installed.txt": "" });
        return execFileSync(process.execPath, ["check.js"], { cwd, encoding: "utf8" });
      });
      assert.deepEqual(outputs, ["2 modules load\n", "3 modules load\n"]);
      assert.equal(
        shop.git("log", "--format=%an: %s", `main..${branch}`),
        "Olive Owner: Add a receipt\nOlive Owner: Rename price to cents",
      );
    });

    test("the owner's files, index, stash and branches are as they were, and no hook ran", () => {
      assert.deepEqual(shop.ownersState(), owners);
      assert.ok(hooks.includes("pre-commit"), "the hooks do run for the owner");
      assert.deepEqual(shop.hooksRun(), hooks);
    });

    test("the hand-over names the branch, the files, what verify said and the tokens", () => {
      assert.ok(handOver.includes(RESULT), handOver);
      assert.match(
        handOver,
        new RegExp(`Branch ${branch} in shop, from main: 3 files changed \\(\\+3 -2\\)`),
      );
      for (const file of shop.changed(branch)) assert.ok(handOver.includes(file), file);
      assert.match(handOver, /verify \(node check\.js\) passed:\s+3 modules load/);
      // Each request takes 110.
      assert.match(handOver, new RegExp(`Used ${110 * callsOf(run).length} tokens`));
    });

    test("the worktrees are gone", () => {
      assert.deepEqual(shop.worktrees(), [shop.path]);
      assert.deepEqual(readdirSync(join(folder, "worktrees")), []);
      assert.ok(!existsSync(folderOf(turnsBy("ben")[0])));
      assert.equal(shop.git("branch", "--list", `${branch}-*`), "");
    });

    test("/team diff and openclaw troupe diff show the changes", SLOW, async () => {
      const patch = shop.git("diff", "main", branch);
      const changes = (text) => text.match(/^[+-].*/gm);
      const { code, stdout, stderr } = await gateway.cli("troupe", "diff", run);
      assert.equal(code, 0, stderr);
      assert.deepEqual(changes(stdout), changes(patch));
      assert.deepEqual(changes(await say(`/team diff ${run}`, /./)), changes(patch));
      const ofTask = await say(`/team diff ${seat(turnsBy("ben")[0]).task}`, /./);
      assert.deepEqual(changes(ofTask), changes(shop.git("diff", `${branch}^`, branch)));
    });

    test("neither a model nor a guest can ship", async (t) => {
      const tries = [
        { call: "team_run", args: { action: "ship", run_id: run } },
        { say: `/team ship ${run}` },
      ];
      t.after(improvise(/Ship it for me/, ({ step }) => tries[step]));
      await say("Ship it for me", /team ship/);
      assert.match(model.log.at(-1).toolResults[0], /"ship" is not a choice/);
      assert.match(await say(`/team ship ${run}`, /./, { from: GUEST }), /authori[sz]ed/i);
      assert.deepEqual([shop.pushed(branch), github.pullRequests], [undefined, []]);
    });

    test("/team ship pushes the branch and opens one pull request, however often it is sent", async () => {
      const ship = () => say(`/team ship ${run}`, /Pushed |was not pushed/);
      const first = await ship();
      assert.equal(github.pullRequests.length, 1, first);
      const { url, body, ...request } = github.pullRequests[0];
      assert.ok(first.endsWith(`Pushed ${branch} to origin. Opened the pull request ${url}`), first);
      assert.deepEqual(request, { repository: "acme/shop", base: "main", head: branch, title: GOAL });
      for (const part of [run, "3 files changed", GOAL, RESULT, "3 modules load"])
        assert.ok(body.includes(part), body);
      assert.equal(shop.pushed(branch), shop.git("rev-parse", branch));

      const second = await ship();
      assert.ok(second.endsWith(`Its pull request is ${url}`), second);
      assert.equal(github.pullRequests.length, 1);
      assert.deepEqual([shop.ownersState(), shop.hooksRun()], [owners, hooks]);
    });
  });
}
