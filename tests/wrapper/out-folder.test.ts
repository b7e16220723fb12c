// `--out` of `openclaw troupe run` and `watch`.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { openDesk } from "./support/command-line.ts";
import { GIT_ENV, newRepository, writeFiles } from "./support/repository.ts";

function newHome(t) {
  const home = mkdtempSync(join(tmpdir(), "troupe-out-"));
  t.after(() => rmSync(home, { recursive: true, force: true }));
  return { workspace: join(home, "workspace"), out: join(home, "out") };
}

async function handIn(desk, turn, workspace, paths) {
  const deliverables = paths.map((path) => ({ type: "file", path }));
  await desk.call({
    type: "tool",
    origin: { agent: turn.agent, session: turn.session, workspace },
    tool: "team_task",
    args: { action: "update", status: "COMPLETED", result: "Counted", deliverables },
  });
  await turn.end();
}

const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

describe("--out", { concurrency: 2 }, () => {
  test("saves the result and the files beside what is there, and says what it did", async (t) => {
    const [desk, { workspace, out }] = [await openDesk(t), newHome(t)];
    writeFiles(out, { "sums.csv": "mine" });
    const command = desk.launch("run", [{ team: "solo", goal: "Count" }, { out }]);
    const turn = await desk.nextTurn();
    writeFiles(workspace, { "sums.csv": "1,2", ".env": "private" });
    await handIn(desk, turn, workspace, ["sums.csv", ".env"]);

    const { code, stdout, stderr } = await command.ended;
    assert.equal(code, 0);
    assert.match(stdout, /^Counted\n/);
    assert.match(stderr, /^Saved .*out\/sums-2\.csv, since a different sums\.csv is there$/m);
    assert.match(stderr, /^Left out .*\.env: it is a hidden file/m);
    const expected = { "r0001-result.md": stdout.trimEnd(), "sums-2.csv": "1,2", "sums.csv": "mine" };
    assert.deepEqual(contents(out), expected);

    await desk.shutDown();
    const { saved } = JSON.parse((await desk.command("watch", "r0001", { out, json: true })).stdout);
    assert.deepEqual(
      saved.files.map(({ was_there }) => was_there),
      [true, true],
    );
    assert.deepEqual(contents(out), expected);

    rmSync(join(desk.stateDir, "plugins/troupe/files"), { recursive: true });
    const lost = await desk.command("watch", "r0001", { out });
    assert.equal(lost.code, 5);
    assert.match(lost.stderr, /^Could not save sums\.csv: Troupe's copy cannot be read/m);
  });

  test("starts no run whose files it could not save", async (t) => {
    const [desk, { out }] = [await openDesk(t), newHome(t)];
    writeFiles(out, { file: "" });
    for (const [options, cause] of [
      [{ out: join(out, "file") }, /--out takes a folder that can be written/],
      [{ out: "" }, /--out takes a folder that can be written/],
      [{ out, detach: true }, /--out cannot go with --detach/],
    ]) {
      const { code, stderr } = await desk.command("run", { team: "solo", goal: "Count" }, options);
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    assert.deepEqual(desk.effects, []);
  });

  test("has a worktree's files after the worktree is gone, but none that the project copied in", async (t) => {
    const [shop, { workspace, out }] = [newRepository(), newHome(t)];
    writeFiles(shop.path, { ".git/info/exclude": "local.json\nbuilt.txt\n", "local.json": "private" });
    const sections = {
      projects: { shop: { path: shop.path, copy: ["local.json"] } },
      teams: {
        dev: {
          description: "Codes",
          coordination: "peer",
          members: { hand: { agent: "worker" } },
          projects: ["shop"],
        },
      },
    };
    const desk = await openDesk(t, { sections, env: GIT_ENV });
    const command = desk.launch("run", [{ team: "dev", goal: "Price" }, { out }]);
    const turn = await desk.nextTurn();
    writeFiles(turn.launch.folder, { "price.txt": "7", "built.txt": "8" });
    await handIn(desk, turn, workspace, ["price.txt", "built.txt", "local.json"]);

    const { code, stderr } = await command.ended;
    assert.equal(code, 0);
    assert.match(stderr, /^Left out local\.json: .*one that the project copies into worktrees/m);
    const { "r0001-result.md": result, ...files } = contents(out);
    assert.match(result, /^Counted/);
    assert.deepEqual(files, { "built.txt": "8", "price.txt": "7" });
    assert.throws(() => readdirSync(turn.launch.folder), /ENOENT/);
  });
});
