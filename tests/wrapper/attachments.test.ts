// Attachments from the terminal, and the copies that a turn is lent.
import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, test } from "node:test";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { startStandIns } from "../../sandbox/stand-ins.ts";
import { cliTeam } from "./support/cli-team.ts";
import { openDesk } from "./support/command-line.ts";

const COMPLETE = {
  call: "team_task",
  args: { action: "update", task_id: "t0001", status: "COMPLETED", result: "Done." },
};

function fileIn(folder, name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

describe("run --attach", () => {
  const run = (desk, attach) => desk.command("run", { team: "solo", goal: "Sum" }, { attach, detach: true });

  test("gives each file to the run, by a path that may be relative", async (t) => {
    const desk = await openDesk(t);
    const [first, second] = [fileIn(desk.stateDir, "a b.csv", "1"), fileIn(desk.stateDir, "c.csv", "2")];
    assert.equal((await run(desk, [relative(".", first), second])).stdout, "r0001\n");
    const { folder, files } = (await desk.nextTurn()).launch.attached;
    const copies = files.map((name) => [name, readFileSync(join(folder, name), "utf8")]);
    assert.deepEqual(Object.fromEntries(copies), { "a_b.csv": "1", "c.csv": "2" });
  });

  test("starts nothing for what is no file, and says which that is", async (t) => {
    const desk = await openDesk(t);
    for (const [given, cause] of [
      ["missing.csv", /missing\.csv cannot be used: there is no such file/],
      [desk.stateDir, /it is a folder/],
      ["/dev/stdin", /is a stream/],
      ["", /needs the path of a file/],
    ]) {
      const { code, stderr } = await run(desk, [given]);
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    assert.deepEqual(desk.effects, []);
  });
});

describe("a command-line member", { timeout: PATIENCE_MS }, () => {
  async function started(t) {
    const { options, next } = await startStandIns();
    const team = await cliTeam(t, { cli: "claude", cli_options: options }, { workflow: { max_attempts: 2 } });
    await team.start("Sum", [{ path: fileIn(team.stateDir, "a.csv", "1") }]);
    return { team, cli: await next() };
  }

  test("may read copies of its own, also of a file that comes later, until its turn ends", async (t) => {
    const { team, cli } = await started(t);
    const system = readFileSync(cli.args[cli.args.indexOf("--append-system-prompt-file") + 1], "utf8");
    const [, folder] = /^Read-only, in (.+)\/\n- a\.csv \(1 B\)$/m.exec(system);
    assert.ok(cli.args.includes(`Read(/${folder}/**)`));
    assert.equal(readFileSync(join(folder, "a.csv"), "utf8"), "1");

    await team.command("tell And this", [{ path: fileIn(team.stateDir, "b.csv", "2") }]);
    assert.deepEqual((await cli.order(COMPLETE)).unread[0].attached, { folder, files: ["b.csv"] });
    assert.equal(readFileSync(join(folder, "b.csv"), "utf8"), "2");
    await cli.order(COMPLETE);
    await cli.finish("Done.");
    await team.report();
    assert.ok(!existsSync(folder));
    assert.equal(globSync(join(team.folder, "files/r0001/*/in/*.csv")).length, 2);
  });

  test("is not set to work without a file whose copy has been deleted", async (t) => {
    const { team, cli } = await started(t);
    rmSync(join(team.folder, "files"), { recursive: true });
    await cli.order({ exit: 1 });
    assert.match(await team.result(), /failed.*the attachments could not be given to it: .*a\.csv/s);
  });
});
