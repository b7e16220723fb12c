// Files that come with a request, from the person's message to a member's own `read`.
import assert from "node:assert/strict";
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { GROUP } from "../../../sandbox/telegram.ts";
import { improvise, order, play, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, callsOf, completed, editConfig, ensureSetUp, gateway, GUEST } from "../support/world.ts";
import { model, posted, rpc, runIn, say, start, telegram, turnsOf } from "../support/world.ts";

const AGENT = "at--solo--hand";
const ROWS = "item,cents\ntea,250\n";
const csv = (name, text = ROWS) => ({ document: { name, bytes: Buffer.from(text) } });
const read = (path) => ({ call: "read", args: { path } });
const handIn = (turn) => update(turn, "COMPLETED", { result: turn.toolResults.join("\n") || "Nothing." });

/** The paths of the files that a turn is told of. */
function pathsIn({ system }) {
  const [, folder, lines = ""] = /^Read-only, in (.+)\n((?:- .+\n?)+)/m.exec(system) ?? [];
  return [...lines.matchAll(/^- (\S+)/gm)].map(([, name]) => folder + name);
}

const namesIn = (run) => pathsIn(turnsOf(run)[0]).map((path) => path.replace(/.*\//, ""));
const readAll = (turn) => pathsIn(turn).map(read)[turn.step] ?? handIn(turn);
const lentOnHost = () => globSync(join(gateway.stateDir, "attachments", "**", "*.csv"));

/** The member is held in its first step, until `goOn` is called. */
function hold(then) {
  const [begun, released] = [Promise.withResolvers(), Promise.withResolvers()];
  play("solo", async (turn) => {
    begun.resolve(turn);
    await released.promise;
    return then(turn);
  });
  return { begun: begun.promise, goOn: released.resolve };
}

function sandboxed(config) {
  const command = join(import.meta.dirname, "../../../sandbox/stand-in-ssh");
  const ssh = { target: "localhost", command, workspaceRoot: join(gateway.dir, "remote") };
  config.agents.entries[AGENT].sandbox = { mode: "all", backend: "ssh", ssh };
  config.agents.entries[AGENT].tools = { sandbox: { tools: { alsoAllow: ["troupe"] } } };
}

export function attachmentsSuite() {
  describe("attachments", () => {
    before(ensureSetUp);

    test("a file that is sent with a request is read by the member, and goes with no later request", async () => {
      play("solo", readAll);
      const run = await start("solo", "sum this", csv("Q3 销售.csv"));
      await completed(run);
      assert.match(turnsOf(run)[0].system, /^- Q3_销售\.csv \(19 B\)$/m);
      assert.match(callsOf(run)[1].toolResults[0], /tea,250/);
      assert.deepEqual(lentOnHost(), []);

      const next = await start("solo", "something else");
      await completed(next);
      assert.deepEqual(namesIn(next), []);
    });

    test("files wait for their request, which only their sender can make, and only in their chat", async () => {
      play("solo", readAll);
      await say("", /pong/, { chat: GROUP, ...csv("first.csv") });
      await say("and this", /pong/, { chat: GROUP, ...csv("second.csv", "other,rows\n") });
      await say("the guest's", /pong/, { chat: GUEST, from: GUEST, ...csv("guest.csv") });
      const elsewhere = await start("solo", "work in another chat");
      await say("what can you do?", /pong/, { chat: GROUP });
      const own = await start("solo", "compare them", { chat: GROUP });
      await Promise.all([elsewhere, own].map(completed));
      assert.deepEqual([elsewhere, own].map(namesIn), [[], ["first.csv", "second.csv"]]);
    });

    test("a file that is told to a run is read in the turn that is under way", SLOW, async (t) => {
      const { begun, goOn } = hold((turn) => {
        if (turn.step !== 1) return handIn(turn);
        const { folder, files } = JSON.parse(turn.toolResults[0]).unread[0].attached;
        return read(`${folder}/${files[0]}`);
      });
      await editConfig(t, (config) => (config.agents.entries[AGENT].tools = { fs: { workspaceOnly: true } }));
      const run = await start("solo", "wait for more");
      await begun;
      const tell = { call: "team_run", args: { action: "tell", run_id: run, message: "Use it" } };
      t.after(improvise(/Pass this on/, ({ step }) => (step === 0 ? tell : { say: "Passed on." })));
      await say("Pass this on", /Passed on/, csv("late.csv"));
      goOn();
      await completed(run);
      assert.match(callsOf(run)[2].toolResults[1], /tea,250/);
    });

    test("a member under workspaceOnly reads its own run's files, and not another's", async (t) => {
      await editConfig(t, ({ agents }) => {
        for (const id of [AGENT, "at--thrifty--hand"])
          agents.entries[id].tools = { fs: { workspaceOnly: true } };
      });
      const { begun, goOn } = hold(readAll);
      t.after(goOn);
      const owner = await start("solo", "keep this private", csv("private.csv"));
      const [path] = pathsIn(await begun);
      play("thrifty", (turn) => [read(path)][turn.step] ?? handIn(turn));
      const other = await start("thrifty", "look around", { chat: GROUP });
      await completed(other);
      goOn();
      await completed(owner);
      assert.match(callsOf(other)[1].toolResults[0], /escapes/);
      assert.match(callsOf(owner)[1].toolResults[0], /tea,250/);
    });

    test("a reply to a question may be a file", async () => {
      const ask = (turn) => update(turn, "INPUT_REQUIRED", { message: "Which figures?" });
      play("solo", (turn) => (pathsIn(turn).length > 0 ? readAll(turn) : [ask(turn)][turn.step]));
      const since = telegram.log.length;
      const run = await start("solo", "ask for the figures");
      const replyTo = await posted(/Which figures\?[^]*\/team answer/, since);
      await say("", /has these files: figures\.csv/, { replyTo, ...csv("figures.csv") });
      assert.match((await completed(run)).text, /tea,250/);
    });

    test("a member in a worktree reads them, and the branch does not get them", async () => {
      const steps = [{ call: "exec", args: { command: "git status --short --ignored; echo listed" } }];
      play("fixer", (turn) => [...pathsIn(turn).map(read), ...steps][turn.step] ?? handIn(turn));
      const run = runIn(await say(order("fixer", "look at it", "site"), /^(Started|Refused)/, csv("a.csv")));
      await completed(run);
      const [rows, status] = callsOf(run)[2].toolResults;
      assert.match(rows, /tea,250/);
      assert.equal(status.trim(), "listed");
    });

    test("a file from webchat is read too", async () => {
      play("solo", readAll);
      const [sessionKey, since] = ["agent:main:uploads", model.log.length];
      const content = Buffer.from(ROWS).toString("base64");
      await rpc.call("chat.send", {
        sessionKey,
        message: order("solo", "sum the upload"),
        attachments: [{ type: "file", mimeType: "text/csv", fileName: "web.csv", content }],
        idempotencyKey: crypto.randomUUID(),
      });
      await rpc.waitForMessage(sessionKey, ({ text }) => text.includes("is complete"));
      const call = model.log.slice(since).findLast(({ system }) => system.includes("sum the upload"));
      assert.match(pathsIn(call).join(), /\/web\.csv$/);
      assert.match(call.toolResults[0], /tea,250/);
    });

    test("a hand-off's receiver reads them, also after switching", SLOW, async (t) => {
      await editConfig(t, ({ agents, plugins }) => {
        for (const id of ["rex", "nova"]) {
          agents.entries[id] = { workspace: join(gateway.dir, id), tools: { fs: { workspaceOnly: true } } };
        }
        const rules = [{ prefix: ["rex"], agent: "rex" }];
        Object.assign(plugins.entries.troupe.config, { handoff: {}, switching: { rules } });
      });
      const send = { call: "team_handoff", args: { action: "send", to: "nova", task: "Quote the file" } };
      t.after(improvise(/have Nova quote/, ({ step }) => (step === 0 ? send : { say: "Sent." })));
      const quote = (call) => pathsIn(call).map(read)[call.step] ?? { say: `It has ${call.toolResults}` };
      t.after(improvise(/Task: Quote the file/, quote));
      assert.match(await say("rex have Nova quote this", /It has/, csv("a.csv")), /tea,250/);
    });

    test("a sandboxed member and a stage's command read them there, and nothing is left", SLOW, async (t) => {
      const count = {
        name: "count",
        run: ["sh", "-c", 'echo $IN_SANDBOX; wc -l < "$TROUPE_ATTACHMENTS/a.csv"'],
      };
      await editConfig(t, (config) => {
        sandboxed(config);
        const stages = [count, { name: "read", role: "hand" }];
        config.plugins.entries.troupe.config.teams.solo.workflow = { template: { stages } };
      });
      play("solo", readAll);
      const run = await start("solo", "count it", csv("a.csv"));
      await completed(run);
      assert.match(turnsOf(run)[0].prompt, /yes\s+2/);
      assert.match(callsOf(run)[1].toolResults[0], /tea,250/);
      assert.deepEqual(globSync(join(gateway.dir, "remote/**/.troupe-attachments/**/*.csv")), []);
    });

    test(
      "--attach gives a file that outlasts its source and a crash, and --out saves one",
      SLOW,
      async () => {
        const file = join(gateway.dir, "given", "a.csv");
        mkdirSync(join(file, ".."));
        const command = ["troupe", "run", "solo", "sum it", "--detach", "--attach", file];
        assert.match((await gateway.cli(...command)).stderr, /a\.csv cannot be used: there is no such file/);
        writeFileSync(file, ROWS);
        const { begun } = hold(readAll);
        const run = (await gateway.cli(...command)).stdout.trim();
        await begun;
        rmSync(file);
        rpc.close();
        await gateway.kill();
        const deliverables = [{ type: "file", path: "sum.txt" }];
        play("solo", (turn) => {
          const steps = [
            ...pathsIn(turn).map(read),
            { call: "write", args: { path: "sum.txt", content: "250" } },
          ];
          return steps[turn.step] ?? update(turn, "COMPLETED", { result: turn.toolResults[0], deliverables });
        });
        await boot();
        const out = join(gateway.dir, "out");
        const { code, stdout } = await gateway.cli("troupe", "watch", run, "--out", out);
        assert.equal(readFileSync(join(out, "sum.txt"), "utf8"), "250");
        assert.deepEqual([code, /tea,250/.test(stdout), lentOnHost()], [0, true, []]);
      },
    );
  });
}
