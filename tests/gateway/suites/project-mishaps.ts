// Members that do in a worktree what they were told not to, and runs that do not go straight to their end.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { branchOf, exec, folderOf, handIn, isRevision, lead, read, write } from "../support/coding.ts";
import { heldGit, shop, site } from "../support/projects.ts";
import { hang, order, play, seat } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { callsOf, completed, editConfig, ending, ensureSetUp, folder, gateway } from "../support/world.ts";
import { model, runIn, say, settled, start, turnsOf } from "../support/world.ts";

const PLAN = [
  { name: "sat", description: "Open on Saturdays", assign_to: "ada" },
  { description: "Open on Sundays", assign_to: "ben" },
  { description: "Add a sign", assign_to: "ada", depends_on: ["sat"] },
];
const taskOf = ({ system }) => PLAN.findIndex(({ description }) => system.includes(description));

/** Ada commits by herself, and in her next task deletes her folder. Ben hands in a conflict as it is. */
function playCarelessTeam() {
  const benHasBegun = Promise.withResolvers();
  const adaHasLanded = heldGit.holdNextMove().then((git) => git.end());
  const turns = PLAN.map(() => 0);
  play("devs", async (turn) => {
    if (turn.member === "lead") return lead(turn, PLAN, "Open all week.");
    if (turn.member === "critic") return [handIn(turn)][turn.step];
    const task = taskOf(turn);
    if (turn.step === 0) turns[task]++;
    if (task === 0) await benHasBegun.promise;
    if (task === 1) await Promise.all([benHasBegun.resolve(), adaHasLanded]);
    const plays = [
      [[write("NOTES.md", "Open on Saturdays.\n"), exec("git commit --all --message='My own commit'")]],
      [
        [write("NOTES.md", "Open on Sundays.\n")],
        [read("NOTES.md")],
        [write("NOTES.md", "Open on Saturdays and Sundays.\n")],
      ],
      [[write("sign.txt", "Lost\n"), exec(`rm -r '${folderOf(turn)}'`)], [write("sign.txt", "Welcome\n")]],
    ];
    return [...(plays[task][turns[task] - 1] ?? []), handIn(turn)][turn.step];
  });
}

export function projectMishapsSuite() {
  describe("careless members in a repository", () => {
    let run, branch, owners;
    const callsAt = (task) =>
      callsOf(run).filter((it) => seat(it).member !== "critic" && taskOf(it) === task);
    const turnsAt = (task) => callsAt(task).filter(({ step }) => step === 0);

    before(async () => {
      await ensureSetUp();
      owners = shop.ownersState();
      playCarelessTeam();
      run = await start("devs", "Longer hours");
      branch = branchOf(run);
      await completed(run);
    });

    test("a member's own commit is kept, beside the branch's steps", () => {
      const steps = shop.steps(branch);
      assert.deepEqual([steps.length, turnsAt(0).length], [PLAN.length, 1]);
      assert.equal(shop.git("log", "-1", "--format=%s", `${steps[0]}^2`), "My own commit");
    });

    test("a conflict goes back to its author, and again if the markers are left", () => {
      const [, conflict, markers, ...more] = turnsAt(1);
      assert.match(conflict.prompt, /conflicts with work.*NOTES\.md/s);
      const seen = callsAt(1)[callsAt(1).indexOf(conflict) + 1].toolResults[0];
      assert.match(seen, /<{7}.*Sundays.*={7}.*Saturdays.*>{7}/s);
      assert.match(markers.prompt, /## Feedback to act on\n[^#]*markers/);
      assert.deepEqual(more, []);
      assert.equal(shop.git("show", `${branch}:NOTES.md`), "Open on Saturdays and Sundays.");
      assert.equal(shop.git("log", "--format=%s", "-G^<{7}", branch), "");
    });

    test("a folder that its member deleted is made again, and the work goes back", () => {
      const [first, again, ...more] = turnsAt(2);
      assert.ok(isRevision(again));
      assert.match(again.prompt, /was deleted/);
      assert.deepEqual([folderOf(again), more], [folderOf(first), []]);
      assert.equal(shop.git("show", `${branch}:sign.txt`), "Welcome");
    });

    test("none of it reaches the owner's checkout", () => {
      assert.deepEqual(shop.changed(branch), ["NOTES.md", "sign.txt"]);
      assert.deepEqual([shop.ownersState(), shop.worktrees()], [owners, [shop.path]]);
    });
  });

  describe("one member in a repository", () => {
    before(ensureSetUp);

    test("/team stop keeps unmerged work on a branch, and /team resume goes on from it", async () => {
      play("fixer", ({ step }) => (step === 0 ? write("draft.txt", "Half of it\n") : hang()));
      const run = runIn(await say(order("fixer", "Write a page", "site"), /^(Started|Refused)/));
      const stuck = await model.waitFor((call) => seat(call).run === run && call.step === 1);
      await say(`/team stop ${run}`, /^Stopped/);
      const kept = `${branchOf(run)}-${seat(stuck).task}`;
      assert.match((await ending(run)).text, new RegExp(`was canceled.*is kept on ${kept}\\.`, "s"));
      assert.equal(site.git("show", `${kept}:draft.txt`), "Half of it");
      assert.deepEqual([site.steps(branchOf(run)), site.worktrees()], [[], [site.path]]);

      play("fixer", (turn) => [exec("echo The rest >> draft.txt"), handIn(turn)][turn.step]);
      const [, next] = /as (r\d+)/.exec(await say(`/team resume ${run}`, /^Resumed/));
      await completed(next);
      assert.equal(site.git("show", `${branchOf(next)}:draft.txt`), "Half of it\nThe rest");
      assert.deepEqual([site.steps(branchOf(next)).length, turnsOf(next).length], [1, 1]);
    });

    test(
      "run --project prints the hand-over, for a member with workspaceOnly and the host's own files",
      SLOW,
      async (t) => {
        await editConfig(t, ({ agents }) => {
          agents.defaults.skipBootstrap = false;
          agents.entries["at--fixer--hand"].tools = { fs: { workspaceOnly: true } };
        });
        const outside = join(gateway.dir, "outside.txt");
        play(
          "fixer",
          (turn) => [write(outside, "No"), write("news.txt", "Fresh\n"), handIn(turn)][turn.step],
        );
        const { code, stdout, stderr } = await gateway.cli(
          "troupe",
          "run",
          "fixer",
          "Add news",
          "--project",
          "site",
        );
        assert.equal(code, 0, stderr);
        const [, branch, run] =
          /Branch (troupe\/(\w+)) in site, from main: 1 file changed/.exec(stdout) ?? assert.fail(stdout);
        assert.match(stdout, /news\.txt.*verify \(grep home pages\.txt\) passed.*Used 330 tokens/s);
        assert.deepEqual(site.changed(branch), ["news.txt"]);
        assert.ok(!existsSync(outside), "workspaceOnly is in force");
        assert.ok(
          existsSync(join(folder, "workspaces", "fixer", "hand", "SOUL.md")),
          "the host wrote its files",
        );
        await settled(run);
      },
    );
  });
}
