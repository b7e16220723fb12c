import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";
import { standIns } from "../support/cli-teams.ts";
import { boss, handIn } from "../support/mixed-team.ts";
import { play } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, completed, ending, ensureSetUp, gateway, GUEST } from "../support/world.ts";
import { rpc, say, settled, start } from "../support/world.ts";

const LIMIT = { timeout: 3 * PATIENCE_MS };

async function startMixed() {
  play("mixed", boss);
  const run = await start("mixed", "a parser");
  return { run, cli: await standIns.next() };
}

async function finish(cli) {
  assert.equal((await cli.order({ call: "team_task", args: handIn(cli.prompt) })).error, undefined);
  await cli.finish("Over.");
}

const childOf = (cli) => cli.order({ fork: "same group" }).then(standIns.next);

export function cliMembersSuite() {
  describe("command-line members", () => {
    before(ensureSetUp);

    test("a mixed team finishes, though its worker is looked at, stopped and started", LIMIT, async () => {
      const { run, cli } = await startMixed();
      assert.deepEqual(
        Object.keys(cli.env).filter((name) => /^(OPENCLAW_|NODE_OPTIONS)/.test(name)),
        ["OPENCLAW_SHELL"],
      );
      const agents = await say("/team agents mixed", /^mixed\/boss/);
      assert.match(agents, new RegExp(`coder \\(claude\\): working on.*coder: pid ${cli.pid}, up`, "s"));
      assert.match(await say("/team logs coder", /Log:/), new RegExp(`started: .*pid ${cli.pid}`));
      assert.match(await say("/team logs coder", /Log:/, { from: GUEST }), /coder\.log$/);

      await say("/team stop-agent coder", /^Stopped mixed\/coder/);
      await cli.dead;
      await say("/team start mixed/coder", /^Started mixed\/coder/);
      await finish(await standIns.next());
      assert.match((await completed(run)).text, /The coder says: Made it\./);
      assert.match(await settled(run), /coder 2 turns and 110 tokens/);
    });

    test("/team stop leaves no process behind", LIMIT, async () => {
      const { run, cli } = await startMixed();
      const child = await childOf(cli);
      await say("/team stop mixed", new RegExp(`^Stopped ${run}`));
      await Promise.all([cli.dead, child.dead]);
      assert.match((await ending(run)).text, /was canceled/);
    });

    test("nor does a gateway that stops or crashes, and the run goes on", { ...LIMIT, ...SLOW }, async () => {
      const { run, cli: first } = await startMixed();
      let cli = first;
      for (const end of [() => gateway.stop(), () => gateway.kill()]) {
        const child = await childOf(cli);
        rpc.close();
        await end();
        await Promise.all([cli.dead, child.dead]);
        await boot();
        cli = await standIns.next();
      }
      await finish(cli);
      await completed(run);
    });
  });
}
