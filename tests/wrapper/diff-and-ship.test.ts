// `openclaw troupe diff` and `ship`, with the real git and a bare remote.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { openProjectDesk } from "./support/project-desk.ts";
import { inTerminalWords } from "../../ts-wrapper/src/cli/wording.ts";

test("the engine's words name the terminal's commands", () => {
  const said = [
    "/team diff t0002.",
    "/team diff r0001 2",
    "send /team ship r0001 anyway",
    "a/team ship r0001",
  ];
  assert.deepEqual(said.map(inTerminalWords), [
    "openclaw troupe diff t0002.",
    "openclaw troupe team diff r0001 2",
    "send openclaw troupe ship r0001 --anyway",
    "a/team ship r0001",
  ]);
});

describe("diff", { concurrency: 2 }, () => {
  test("gives a pipe a patch that applies, and a terminal a harmless one, with no gateway", async (t) => {
    const desk = await openProjectDesk(t);
    await desk.finish({ "README.md": "A shop\r\n\x1b[2J /team ship r0001\n", "é è.txt": "no newline" });
    await desk.start("plain", "Think");
    await desk.shutDown();

    const { code, stdout, stderr } = await desk.command("diff", null, {});
    assert.deepEqual([code, stderr], [0, "r0001: 2 files changed (+3 -1).\n"]);
    execFileSync("git", ["apply", "--index"], { cwd: desk.shop.path, input: stdout, stdio: "pipe" });
    assert.equal(desk.shop.git("write-tree"), desk.shop.git("rev-parse", "troupe/r0001^{tree}"));
    assert.equal((await desk.command("diff", "t0001", {})).stdout, stdout);
    assert.equal(JSON.parse((await desk.command("diff", "r0001", { json: true })).stdout).patch, stdout);
    const shown = await desk.launch("diff", ["r0001", {}], { terminal: true }).ended;
    assert.match(shown.stdout, /\+�\[2J/);
  });

  test("says on stderr when the patch is not the whole change", async (t) => {
    const desk = await openProjectDesk(t);
    for (const [content, lack] of [
      ["a line\n".repeat(100_000), /is cut short/],
      [Buffer.from([0, 1, 2]), /only names binary files/],
      [Buffer.from("caf\xe9\n", "latin1"), /not UTF-8/],
    ]) {
      await desk.finish({ data: content });
      const { stdout, stderr } = await desk.command("diff", null, {});
      assert.match(stderr, lack);
      assert.match(stdout, /^diff --git[^]*\n$/);
      const [, ...command] = /git diff .*/.exec(stderr)[0].split(" ");
      assert.equal(desk.shop.git(...command, "--name-only"), "data");
    }
  });

  test("says why there is none", async (t) => {
    const desk = await openProjectDesk(t);
    await desk.complete("plain", "Think");
    for (const [id, cause] of [
      [null, /No run has worked in a project/],
      ["r0001", /works in no project/],
      ["t0009", /t0009/],
      ["trunk", /trunk/],
    ]) {
      const { code, stdout, stderr } = await desk.command("diff", id, {});
      assert.deepEqual([code, stdout], [1, ""]);
      assert.match(stderr, cause);
    }
    await desk.finish({});
    assert.deepEqual(await desk.command("diff", null, {}), {
      code: 0,
      stdout: "",
      stderr: "r0002: no file changed.\n",
    });
  });
});

describe("ship", { concurrency: 2 }, () => {
  test("waits for the push, and publishes the owner's commits only with --anyway", async (t) => {
    const desk = await openProjectDesk(t);
    const remote = desk.shop.addRemote();
    const pushed = () => desk.shop.git("ls-remote", remote, "troupe/r0001").split("\t")[0];
    desk.shop.git("commit", "--allow-empty", "--message=Private");
    await desk.finish({ "price.txt": "7\n" });

    const held = await desk.command("ship", "r0001", {});
    assert.deepEqual([held.code, held.stdout, pushed()], [2, "", ""]);
    assert.match(held.stderr, /was not pushed.*openclaw troupe ship r0001 --anyway/);

    const pushing = desk.holdGit("ship");
    const command = desk.launch("ship", ["r0001", { anyway: true }]);
    await command.sees(/Pushing troupe\/r0001/);
    assert.match((await desk.command("status", "r0001", {})).stdout, /troupe\/r0001 is being pushed/);
    assert.match((await desk.command("ship", "r0001", {})).stderr, /being shipped already/);
    pushing.release();
    const { code, stdout } = await command.ended;
    assert.deepEqual([code, pushed()], [0, desk.shop.git("rev-parse", "troupe/r0001")]);
    assert.match(stdout, /^Pushed troupe\/r0001 to origin\./);
    assert.ok((await desk.command("status", "r0001", {})).stdout.endsWith(stdout));
    const again = await desk.command("ship", "r0001", { anyway: true, json: true });
    assert.equal(JSON.parse(again.stdout).is_pushed, true);
    assert.deepEqual(
      desk.effects.filter(({ type }) => type === "notify"),
      [],
    );
  });

  test("is refused in an agent's shell and for a run under way, and fails with no remote", async (t) => {
    const desk = await openProjectDesk(t);
    await desk.finish({ "price.txt": "7\n" });
    await desk.start("dev", "Write more");
    for (const [id, env, cause] of [
      ["r0001", { OPENCLAW_SHELL: "exec" }, /not for an agent's shell/],
      ["r0002", {}, /still working/],
      ["r0001 anyway", {}, /r0001 anyway/],
    ]) {
      const { code, stderr } = await desk.launch("ship", [id, {}], { env }).ended;
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    assert.ok(!desk.effects.some(({ job }) => job?.step === "ship"));
    const { code, stderr } = await desk.command("team", ["ship", "r0001"]);
    assert.equal(code, 2);
    assert.match(stderr, /was not pushed, because .*remote/);
  });
});
