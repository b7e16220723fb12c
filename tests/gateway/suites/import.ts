import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { play, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, callsOf, completed, editConfig, ensureSetUp, gateway, rpc, start } from "../support/world.ts";

const FIXTURE = join(import.meta.dirname, "../../import");
const TOKEN = "not-a-real-token";
const READS = [{ key: "supplier" }, { key: "handbook", store: "docs" }, { key: "learnings:tills" }];

/** Leaves Agent Teams' files for a team of this name, and gives the old plugins' entries. */
function useOldPlugins(team) {
  const [from, to] = [join(FIXTURE, "state"), gateway.stateDir];
  for (const path of ["roles", "plugins/agent-teams/kv/shop.json", "plugins/agent-teams/docs/shop"])
    cpSync(join(from, path), join(to, path.replace("shop", team)), { recursive: true });
  return JSON.parse(readFileSync(join(FIXTURE, "entries.json"), "utf8").replace('"shop"', `"${team}"`));
}

async function readsWhatWasImported(team) {
  play(team, (turn) => {
    const reads = READS.map((args) => ({ call: "team_memory", args: { action: "get", ...args } }));
    return [...reads, update(turn, "COMPLETED", { result: "Shipped." })][turn.step];
  });
  const run = await start(team, "ship an order");
  await completed(run);
  const { system, prompt, toolResults } = callsOf(run).find(({ step }) => step === READS.length);
  const [entry, document, learning] = toolResults.map((result) => JSON.parse(result));
  assert.deepEqual([entry.value, entry.written_by], [{ name: "Müller & Söhne", days: 3 }, "Clerk"]);
  assert.equal(document.content, "# Handbook\n\nOpen at nine.\n");
  assert.equal(learning.value.content, "The second till sticks.");
  assert.match(prompt, /Count the invoices before you ship an order\./);
  assert.match(system, /Mind the counter\./);
  return system;
}

export function importSuite() {
  describe("import", () => {
    before(ensureSetUp);

    test("into a running gateway, the team runs and its member reads the old memory", SLOW, async (t) => {
      const entry = useOldPlugins("shop")["agent-teams"];
      await editConfig(t, (config) => (config.plugins.entries["agent-teams"] = entry));
      const { code, stdout, stderr } = await gateway.cli("troupe", "import", "--yes");
      assert.equal(code, 0, stderr);
      assert.match(stdout, /shop: 3 entries, 2 documents, 2 learnings/);
      assert.deepEqual(gateway.readConfig().plugins.entries["agent-teams"], entry);
      assert.match(stderr, /The running gateway has this config/);
      await readsWhatWasImported("shop");
    });

    test("into a stopped one, references and the old agent are kept", SLOW, async (t) => {
      const original = readFileSync(gateway.configPath);
      const restart = async (meanwhile) => {
        rpc.close();
        await gateway.stop();
        await meanwhile().finally(boot);
      };
      t.after(() => restart(async () => writeFileSync(gateway.configPath, original)));
      const entries = useOldPlugins("depot");
      const workspace = join(gateway.stateDir, "plugins/agent-teams/workspaces/depot/Clerk");
      const { "response-framework": turns } = entries;
      writeFileSync(join(gateway.stateDir, "turns.json"), JSON.stringify(turns.config));
      turns.config = { $include: "./turns.json" };

      await restart(async () => {
        gateway.editConfig((config) => {
          config.env = { vars: { OLD_BOT_TOKEN: TOKEN } };
          config.agents.entries["at--depot--clerk"] = { workspace };
          Object.assign(config.plugins.entries, entries);
        });
        const { code, stdout, stderr } = await gateway.cli("troupe", "import", "--yes", "--json");
        assert.equal(code, 0, stderr);
        assert.ok(!(stdout + stderr).includes(TOKEN));
        const { added, differences } = JSON.parse(stdout);
        assert.deepEqual(added, ["teams.depot", "switching", "turns"]);
        assert.match(differences.find(({ subject }) => subject === "agents").text, /go on.*at--depot--clerk/);
        assert.equal((await gateway.cli("troupe", "setup", "--yes")).code, 0);
        const written = gateway.readConfig().plugins.entries;
        assert.equal(written.troupe.config.turns.discordBotToken, "${OLD_BOT_TOKEN}");
        for (const [id, entry] of Object.entries(entries)) assert.deepEqual(written[id], entry);
      });
      assert.ok((await readsWhatWasImported("depot")).includes(workspace));
    });
  });
}
