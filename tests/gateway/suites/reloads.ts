import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { footprint } from "../../faults/support/footprint.ts";
import { finish, play } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, completed, ensureSetUp, folder, gateway, rpc, start, timesEnded } from "../support/world.ts";

const RELOADS = 20;
const reload = () => rpc.call("plugins.reload", { plugins: [{ pluginId: "troupe" }] });

async function restartWith(edit) {
  await gateway.stop();
  gateway.editConfig(edit);
  await boot();
}

async function count() {
  const pid = Number(readFileSync(join(folder, "troupe.pid"), "utf8"));
  const { own, all } = footprint(pid, folder);
  return { pid, own, all: { ...all, ...(await rpc.call("probe.count", {})) } };
}

async function runOnce(goal) {
  const run = await start("solo", goal);
  assert.match((await completed(run)).text, /Swept\./);
  assert.equal(timesEnded(run), 1);
}

export function reloadsSuite() {
  describe("reloads", { skip: SLOW.skip || (process.platform !== "linux" && "needs /proc") }, () => {
    before(ensureSetUp);

    test(`${RELOADS} of them leave no lock, thread, timer or library behind`, async (t) => {
      const { plugins } = gateway.readConfig();
      t.after(() => restartWith((config) => (config.plugins = plugins)));
      await restartWith(({ plugins }) => {
        plugins.allow.push("probe");
        plugins.load = { paths: [join(import.meta.dirname, "../support/probe")] };
        // These sections have hooks and listeners of their own.
        Object.assign(plugins.entries.troupe.config, { switching: {}, handoff: {} });
      });
      play("solo", (turn) => finish(turn, "Swept."));
      await runOnce("sweep before");
      const counts = [];
      while (counts.length <= RELOADS) {
        await reload();
        counts.push(await count());
      }
      const [first, last] = [counts[0], counts.at(-1)];

      assert.equal(last.pid, first.pid);
      assert.deepEqual(last.own, first.own);
      assert.equal(last.own.addons, 1);
      // The host's own come and go, where a leak would add some each time.
      for (const name of Object.keys(first.all)) {
        const series = counts.map(({ all }) => all[name]);
        const rises = series.filter((now, index) => now > series[index - 1]).length;
        t.diagnostic(`${name}: ${series.join(" ")}`);
        assert.ok(rises < RELOADS / 2, `${name} rose in ${rises} reloads`);
        // A worker of the host's opens a dozen files at once, so their total says nothing.
        if (name === "files") continue;
        const [then, now] = [first.all[name], last.all[name]];
        assert.ok(now - then < RELOADS / 2, `${name} went from ${then} to ${now}`);
      }
      await runOnce("sweep after");
    });
  });
}
