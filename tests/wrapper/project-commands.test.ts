// `openclaw troupe run`, `status` and `prune` for a team that works in a repository, with the real git.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { openProjectDesk } from "./support/project-desk.ts";
import { writeFiles } from "./support/repository.ts";

const run = (desk, team, options = {}, how = {}) =>
  desk.launch("run", [{ team, goal: "Write" }, options], how);
const status = async (desk, id) => (await desk.command("status", id, {})).stdout;

describe("a run in a project", { concurrency: 2 }, () => {
  test("is followed until its hand-over, which names the terminal's commands", async (t) => {
    const desk = await openProjectDesk(t);
    const closing = desk.holdGit("close");
    const command = run(desk, "dev");
    const turn = await desk.nextTurn();
    const watching = desk.launch("watch", ["r0001", { json: true }]);
    writeFiles(turn.launch.folder, { "price.txt": "7\n" });
    await turn.report("COMPLETED", { result: "Priced." });
    await Promise.all([closing.reached, command.sees(/→ COMPLETED/), watching.sees(/→ COMPLETED/)]);
    assert.match(
      await status(desk, "r0001"),
      /COMPLETED[^]*troupe\/r0001 in shop, from trunk: 1 file changed so far/,
    );
    closing.release();

    const { code, stdout } = await command.ended;
    assert.equal(code, 0);
    assert.match(stdout, /Priced\.\n\nBranch troupe\/r0001 in shop.*\n- price\.txt[^]*all is well/);
    assert.match(stdout, /openclaw troupe diff r0001 .* openclaw troupe ship r0001 /);
    assert.match(JSON.parse((await watching.ended).stdout).branch.hand_over, /price\.txt/);
    assert.match(await status(desk, "r0001"), /- price\.txt[^]*openclaw troupe ship r0001/);
  });

  test("takes --project, and a team with several asks for it", async (t) => {
    const desk = await openProjectDesk(t);
    for (const [team, project, cause] of [
      ["both", undefined, /--project: shop, blog/],
      ["both", "blgo", /Did you mean "blog"/],
      ["both", desk.blog.path, /no path/],
      ["both", "", /must be text, and not empty/],
      ["plain", "blog", /Leave --project out/],
    ]) {
      const { code, stderr } = await run(desk, team, { project }).ended;
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    const command = run(desk, "both", { project: "blog" });
    await desk.handIn({ "post.md": "Hello\n" });
    assert.equal((await command.ended).code, 0);
    assert.equal(desk.blog.git("show", "troupe/r0001:post.md"), "Hello");
    assert.equal(desk.shop.git("branch", "--list", "troupe/*"), "");
  });

  test("ends, and says why, if its branch cannot be made", async (t) => {
    const desk = await openProjectDesk(t);
    desk.shop.git("branch", "troupe/r0001");
    const { code, stderr } = await run(desk, "dev").ended;
    assert.equal(code, 2);
    assert.match(stderr, /r0001 failed .*troupe\/r0001/);
  });

  test("says what in the repository it waits for, and asks nothing", async (t) => {
    const desk = await openProjectDesk(t);
    const command = run(desk, "dev", {}, { terminal: true });
    const turn = await desk.nextTurn();
    desk.shop.git("switch", "troupe/r0001");
    writeFiles(turn.launch.folder, { "price.txt": "7\n" });
    await turn.report("COMPLETED", { result: "Priced." });
    await command.sees(/r0001 waits, because .*checked out.*\r\nIt goes on by itself/);
    assert.match(await status(desk, "r0001"), /WORKING \(needs you\)[^]*r0001 waits, because/);
    desk.shop.git("switch", "trunk");
    assert.equal((await command.ended).code, 0);
  });

  test("shows the start of a task's diff with the question whether to approve it", async (t) => {
    const desk = await openProjectDesk(t);
    const command = run(desk, "gated", {}, { terminal: true });
    await desk.handIn({ "a.txt": "\x1b[2Jseven\n", "z.txt": "line\n".repeat(300) });
    await command.sees(
      /2 files changed \(\+301 -0\).* {2}> \+�\[2Jseven.*troupe diff t0001\r\n.*Approve t0001\?/s,
    );
    assert.match(await status(desk, "r0001"), /It changes 2 files\. To see how: openclaw troupe diff t0001/);
    command.type("y\r");
    const { code, stdout } = await command.ended;
    assert.equal(code, 0);
    assert.ok(stdout.match(/\+line/g).length < 200);
  });
});

describe("prune", { concurrency: 2 }, () => {
  const prune = (desk, options) => desk.command("prune", { olderThan: "30d", ...options });

  test("removes the worktrees that a run left, keeps their work, and spares a live run's", async (t) => {
    const desk = await openProjectDesk(t);
    await desk.start("dev", "Write");
    const turn = await desk.nextTurn();
    const { folder } = turn.launch;
    // No branch can hold a nested repository, so the run's end leaves this worktree.
    writeFiles(folder, { "draft.txt": "Half\n", "vendor/lib.txt": "Lib\n" });
    for (const args of [["init"], ["add", "."], ["commit", "-mLib"]])
      desk.shop.git("-C", join(folder, "vendor"), ...args);
    await desk.steer("stop r0001");
    await turn.end();
    assert.match((await desk.command("watch", "r0001", {})).stdout, /Not cleaned up/);
    await desk.start("dev", "Write more");
    const live = (await desk.nextTurn()).launch.folder;

    const preview = JSON.parse((await prune(desk, { dryRun: true, yes: true, json: true })).stdout);
    assert.deepEqual(preview.worktrees, [{ folder: dirname(folder), kept: [], left: [] }]);
    assert.match((await prune(desk, {})).stderr, /Nothing was deleted/);
    const stuck = await prune(desk, { yes: true });
    assert.equal(stuck.code, 1);
    assert.match(stuck.stdout, /Not removed: .*nested repository/);

    desk.shop.git("-C", folder, "clean", "-ffd", "vendor");
    writeFiles(folder, { "draft.txt": "Whole\n" });
    assert.ok((await prune(desk, { dryRun: true })).code === 0 && existsSync(folder));
    const { code, stdout } = await prune(desk, { yes: true });
    assert.equal(code, 0);
    assert.match(stdout, /Removed .*\nIts work that was not merged is kept on troupe\/r0001-t0001/);
    assert.equal(desk.shop.git("show", "troupe/r0001-t0001:draft.txt"), "Whole");
    assert.deepEqual([existsSync(dirname(folder)), readdirSync(live).includes("README.md")], [false, true]);
    assert.match((await prune(desk, { yes: true })).stdout, /^Nothing to prune/);
  });

  test("of an old run takes its diff, and leaves its branch", async (t) => {
    const desk = await openProjectDesk(t);
    await desk.finish({ "price.txt": "7\n" });
    assert.match((await prune(desk, { olderThan: "0d", yes: true })).stdout, /Deleted 1 ended run/);
    assert.equal((await desk.command("diff", "r0001", {})).code, 1);
    assert.equal(desk.shop.git("show", "troupe/r0001:price.txt"), "7");
  });
});
