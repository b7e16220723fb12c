import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { before, describe, test } from "node:test";
import { Config, Engine } from "../../../ts-wrapper/src/native/addon.ts";
import "../../wrapper/support/staged.ts";
import { finish, play } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, completed, ensureSetUp, folder, gateway, say, start } from "../support/world.ts";

const databasesIn = (where) => readdirSync(where).filter((name) => /^troupe\.(db|sqlite)/.test(name));

function instanceIn(where) {
  using database = new DatabaseSync(join(where, "troupe.sqlite"), { readOnly: true });
  return database.prepare("SELECT body ->> 'instance' AS id FROM live WHERE kind = 'ledger'").get().id;
}

async function runWithResult(result) {
  play("solo", (turn) => finish(turn, result));
  const run = await start("solo", "something to keep");
  await completed(run);
  return run;
}

export function backupSuite() {
  describe("the database", SLOW, () => {
    before(ensureSetUp);

    test("is renamed, with its WAL, when a crash has left it as troupe.db", async () => {
      const run = await runWithResult("Kept across the move.");
      await gateway.kill();
      for (const name of databasesIn(folder))
        renameSync(join(folder, name), join(folder, name.replace(".sqlite", ".db")));
      await boot();
      assert.deepEqual(databasesIn(folder), ["troupe.sqlite", "troupe.sqlite-shm", "troupe.sqlite-wal"]);
      await say(`/team status ${run}`, /Kept across the move\./);
    });

    test("is in the host's backup as one whole file, which opens as another instance", async () => {
      const run = await runWithResult("Kept in the archive.");
      const unpacked = mkdtempSync(join(gateway.dir, "backup-"));
      const archive = join(unpacked, "all.tar.gz");
      const { code, stdout, stderr } = await gateway.cli(
        "backup",
        "create",
        "--output",
        archive,
        "--verify",
        "--json",
      );
      assert.equal(code, 0, stderr);
      // A database that a restore set aside is not in use, and may be copied with no snapshot.
      assert.doesNotMatch(JSON.stringify(JSON.parse(stdout).warnings ?? []), /troupe\/troupe\.sqlite/);
      execFileSync("tar", ["-xzf", archive, "-C", unpacked]);
      const copy = dirname(globSync(join(unpacked, "**/plugins/troupe/troupe.sqlite"))[0]);
      assert.deepEqual(databasesIn(copy), ["troupe.sqlite"]);

      const original = instanceIn(copy);
      const engine = await Engine.open(copy, new Config({}, "/"));
      const runs = await engine.call({ type: "view", query: { of: "runs", limit: 1 } });
      await engine.close();
      assert.deepEqual(
        runs.runs.map(({ id, result }) => [id, result]),
        [[run, "Kept in the archive."]],
      );
      assert.notEqual(instanceIn(copy), original);
    });
  });
}
