// A member in the host's ssh sandbox. Only ssh is a stand-in: the "other machine" is a folder of the gateway's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, globSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { before, describe, test } from "node:test";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";
import { site } from "../support/projects.ts";
import { play, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { ODD } from "../support/workflow-teams.ts";
import { request } from "../support/workflows.ts";
import { callsOf, completed, editConfig, ending, ensureSetUp, folder, gateway } from "../support/world.ts";
import { boot, rpc, runIn, start, turnsOf } from "../support/world.ts";

const AGENT = "at--solo--hand";
const remote = join(gateway.dir, "remote");
const write = (content) => ({ call: "write", args: { path: "notes.txt", content } });
const handIn = (turn, path) =>
  update(turn, "COMPLETED", { result: "Noted.", deliverables: [{ type: "file", path }] });

/** Puts team solo's member in a sandbox, with a new one for each session, and gives the team these keys. */
function confineWith(t, keys) {
  return editConfig(t, ({ agents, plugins }) => {
    const command = join(import.meta.dirname, "../../../sandbox/stand-in-ssh");
    const ssh = { target: "localhost", command, workspaceRoot: remote };
    agents.entries[AGENT].sandbox = { mode: "all", backend: "ssh", scope: "session", ssh };
    agents.entries[AGENT].tools = { sandbox: { tools: { alsoAllow: ["troupe"] } } };
    Object.assign(plugins.entries.troupe.config.teams.solo, keys);
  });
}

const confine = (t, gate, projects) => confineWith(t, { workflow: { gates: { COMPLETED: gate } }, projects });

export function sandboxSuite() {
  describe("a sandboxed member", { skip: process.platform !== "linux" && "needs Linux" }, () => {
    before(ensureSetUp);

    test("has its files found, and verified inside its sandbox", async (t) => {
      const script = `echo "it's $(cat notes.txt), $IN_SANDBOX"; sleep 600 > /dev/null 2>&1 & echo $! > left; grep -q final notes.txt`;
      await confine(t, { require_deliverables: true, verify: ["sh", "-c", script] });
      play("solo", (turn) => {
        const steps = turn.prompt.includes("needs a revision")
          ? [write("final"), handIn(turn, "notes.txt")]
          : [
              handIn(turn, gateway.configPath),
              handIn(turn, "notes.txt"),
              write("a draft"),
              handIn(turn, "notes.txt"),
            ];
        return steps[turn.step];
      });
      const run = await start("solo", "some notes");
      const { text } = await completed(run);

      const [outside, missing] = callsOf(run)[2].toolResults;
      assert.match(outside, /is outside your workspace/);
      assert.match(missing, /notes\.txt does not exist/);
      assert.match(turnsOf(run)[1].prompt, /it's a draft, yes\n\(exit code 1\)/);
      const [copy] = globSync(join(folder, "deliverables", "*", "notes.txt"));
      assert.ok(text.includes(copy), text);
      assert.equal(readFileSync(copy, "utf8"), "final");
      const left = readFileSync(globSync(join(remote, "**", "left"))[0], "utf8").trim();
      assert.ok(!existsSync(`/proc/${left}/cwd`), "nothing that it started is left");
    });

    test(
      "has a stage's command run there, before its first turn and on the files of that turn",
      SLOW,
      async (t) => {
        const first = 'echo noise >&2; printf "%s %s" "$IN_SANDBOX" "$TROUPE_INPUT_PART"';
        const last = 'cat notes.txt "$TROUPE_STAGE_FIRST_FILE" > seen; echo "$TROUPE_GOAL_FILE" > path';
        const stages = [
          { name: "first", run: ["sh", "-c", first] },
          { name: "note", role: "hand" },
          { name: "last", run: ["sh", "-c", last] },
        ];
        await confineWith(t, { workflow: { inputs: { part: { description: "d" } }, template: { stages } } });
        play("solo", (turn) => [write("Noted: "), update(turn, "COMPLETED", { result: "Done." })][turn.step]);
        await completed(runIn((await request("solo", { part: ODD })).reply));

        const left = (name) => readFileSync(globSync(join(remote, "**", name))[0], "utf8");
        assert.equal(left("seen"), `Noted: yes ${ODD}`);
        assert.match(left("path"), /^\/tmp\/troupe-given-/);
        assert.ok(!existsSync(dirname(left("path"))));
        assert.deepEqual(globSync(join(remote, "**", "ran")), []);
      },
    );

    test("has a command and its values removed by a gateway that crashes", SLOW, async (t) => {
      const server = createServer().listen(0, "127.0.0.1");
      t.after(() => server.close());
      await once(server, "listening");
      const tell = `require("node:net").connect(${server.address().port}, "127.0.0.1").resume().write(process.env.TROUPE_GOAL_FILE)`;
      const stages = [{ name: "call", run: [process.execPath, "-e", tell], repeatable: true }];
      await confineWith(t, { workflow: { template: { stages } } });
      const first = once(server, "connection");
      const run = await start("solo", "a long command");
      const [command] = await first;
      t.after(() => command.destroy());
      const values = dirname(String(await once(command, "data")));
      assert.ok(existsSync(values));

      const dead = once(command, "close", { signal: AbortSignal.timeout(PATIENCE_MS) });
      rpc.close();
      await Promise.all([gateway.kill(), dead]);
      server.on("connection", (again) => again.resume().end());
      await boot();
      await completed(run);
      assert.ok(!existsSync(values));
    });

    test("has its check ended by a gateway that crashes, and then run again", SLOW, async (t) => {
      const server = createServer().listen(0, "127.0.0.1");
      t.after(() => server.close());
      await once(server, "listening");
      const connect = `require("node:net").connect(${server.address().port}, "127.0.0.1").resume()`;
      await confine(t, { verify: ["sh", "-c", '"$0" -e "$1"; true', process.execPath, connect] });
      play("solo", (turn) => [update(turn, "COMPLETED", { result: "Done." })][turn.step]);
      const first = once(server, "connection");
      const run = await start("solo", "a long check");
      const [grandchild] = await first;
      t.after(() => grandchild.destroy());

      const dead = once(grandchild.resume(), "close", { signal: AbortSignal.timeout(PATIENCE_MS) });
      rpc.close();
      await Promise.all([gateway.kill(), dead]);
      server.on("connection", (again) => again.end());
      await boot();
      await completed(run);
    });

    test("is verified outside it only with verify_on_host", SLOW, async (t) => {
      const verify = ["sh", "-c", 'echo "[$IN_SANDBOX]" > where'];
      await confine(t, { verify, verify_on_host: true, verify_cwd: gateway.dir });
      play("solo", (turn) => [update(turn, "COMPLETED", { result: "Done." })][turn.step]);
      await completed(await start("solo", "a check outside"));
      assert.equal(readFileSync(join(gateway.dir, "where"), "utf8"), "[]\n");
    });

    test("fails the run, with the fix, if its sandbox lacks the program", SLOW, async (t) => {
      await confine(t, { verify: ["no-such-checker"] });
      play("solo", (turn) => [update(turn, "COMPLETED", { result: "Done." })][turn.step]);
      const { text } = await ending(await start("solo", "a check that cannot run"));
      assert.match(text, /failed.*sandbox has no no-such-checker.*verify_on_host/s);
    });

    test("fails a run in a project, with the fix, before its model is called", SLOW, async (t) => {
      await confine(t, {}, ["site"]);
      const run = await start("solo", "a page");
      const { text } = await ending(run);
      assert.match(
        text,
        new RegExp(`failed.*is sandboxed.*agents\\.entries\\.${AGENT}\\.sandbox\\.mode`, "s"),
      );
      assert.deepEqual([callsOf(run), site.worktrees()], [[], [site.path]]);
    });
  });
}
