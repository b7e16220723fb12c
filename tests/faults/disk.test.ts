// A disk that is full or failing, under the real addon. TROUPE_DISK_FAULTS says how many random faults.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { describe, test } from "node:test";
import { audit, auditLive } from "./support/audit.ts";
import { ANY_CHANGE, CREATE, Disk, EIO, ENOSPC, LINUX, newFolder } from "./support/disk.ts";
import { READ, SYNC, WRITE, WRITE_DATABASE } from "./support/disk.ts";
import { Owner } from "./support/owner.ts";
import { FIRST_SEED, howMany, seeded } from "./support/seeds.ts";
import { tool, Writes } from "./support/writes.ts";

const CLEAR = /^Troupe could not save its state, so nothing was changed: .*Check that the disk has space/;

/** An owner with a run under way, on a disk that is still sound. */
async function atWork(t, seed = FIRST_SEED) {
  const [disk, draw] = [new Disk(), seeded(seed)];
  const [owner, writes] = [new Owner(t, { env: disk.env }), new Writes(draw)];
  t.after(() => owner.kill().then(() => disk.remove()));
  await owner.open(disk.folder);
  return { disk, draw, owner, writes, member: await writes.startRun(owner) };
}

function failTimes(count, { owner, writes, member }, expected = CLEAR) {
  return writes.flood(owner, member, ({ error }) => {
    if (error) assert.match(error, expected);
    return error && --count <= 0;
  });
}

describe(
  "callers get an error, memory is as the disk has it, and work goes on once the disk does",
  LINUX,
  () => {
    for (const [name, kinds, fault, cause] of [
      ["no space", WRITE | CREATE, ENOSPC, /database or disk is full/],
      ["writes that fail", WRITE, EIO, /disk I\/O error/],
      ["syncs that fail", SYNC, EIO, /disk I\/O error/],
    ]) {
      test(name, async (t) => {
        const work = await atWork(t);
        const { disk, owner, writes, member } = work;
        disk.plan({ kinds, fault, spared: kinds === SYNC ? 5 : 300 });
        await failTimes(20, work);
        assert.match(writes.all.find(({ error }) => error).error, cause);
        await auditLive(owner, writes);
        disk.mend();
        await writes.floodWith(owner, member, 20);
        await auditLive(owner, writes);
        await owner.kill();
        await audit(disk.folder, writes);
      });
    }

    const mount = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"];
    const onTmpfs = (folder) => [...mount, 'mount -t tmpfs -o size=3m tmpfs "$0" && exec "$@"', folder];
    const [unshare, ...trial] = [...onTmpfs(newFolder()), "true"];
    const skip = spawnSync(unshare, trial).status !== 0 && "this user may not have a mount namespace";

    test("a file system that really fills up, and is full at a start", { skip }, async (t) => {
      const folder = newFolder();
      const [owner, writes] = [new Owner(t, { launcher: onTmpfs(folder) }), new Writes(seeded(FIRST_SEED))];
      await owner.open(`${folder}/state`);
      const inside = `/proc/${owner.pid}/root${folder}`;
      const member = await writes.startRun(owner);
      writeFileSync(`${inside}/ballast`, Buffer.alloc(2 << 20));
      await failTimes(20, { owner, writes, member });
      await auditLive(owner, writes);
      rmSync(`${inside}/ballast`);
      await writes.floodWith(owner, member, 10);

      await owner.close();
      assert.throws(() => writeFileSync(`${inside}/ballast`, Buffer.alloc(3 << 20)), /ENOSPC/);
      for (const name of ["state", "new"])
        await assert.rejects(owner.open(`${folder}/${name}`), { message: CLEAR });
      rmSync(`${inside}/ballast`);
      for (const name of ["state", "new"]) await owner.open(`${folder}/${name}`).then(owner.close);
      await audit(`${inside}/state`, writes);
    });
  },
);

describe("a write that was reported as failed does not come back", LINUX, () => {
  const reopen = ({ owner, disk }) => owner.close().then(() => owner.open(disk.folder));

  for (const ending of ["kill", "close"]) {
    test(`after its sync failed, and then a ${ending}`, async (t) => {
      const { disk, owner, writes } = await atWork(t);
      disk.plan({ kinds: SYNC, fault: EIO });
      assert.match((await writes.write(owner, "kv")).error, CLEAR);
      await owner[ending]();
      await audit(disk.folder, writes);
    });
  }

  test("after its sync failed, as the first in a WAL that has started again", async (t) => {
    const { disk, owner, writes } = await atWork(t);
    // This much brings on a checkpoint. The next commit syncs the WAL's header, and then itself.
    await owner.call(
      tool("team_memory", { action: "set", store: "docs", key: "big", value: "x".repeat(5e6) }),
    );
    disk.plan({ kinds: SYNC, fault: EIO, spared: 1 });
    assert.match((await writes.write(owner, "kv")).error, CLEAR);
    await owner.kill();
    await audit(disk.folder, writes);
  });

  // SQLite takes the first for damage, and after the second it rolls back unasked.
  for (const name of ["EIO", "ESTALE"]) {
    test(`after a read in its batch failed with ${name}`, async (t) => {
      const work = await atWork(t);
      const { disk, owner, writes } = work;
      const { tag: key } = await writes.write(owner, "document");
      await reopen(work);
      // All that a write needs is then in SQLite's cache, and the document is not.
      await writes.write(owner, "kv");
      disk.plan({ kinds: READ, fault: constants.errno[name], struck: 1 });
      const read = () => owner.call(tool("team_memory", { action: "get", store: "docs", key })).catch(String);
      const some = () => Array.from({ length: 10 }, () => writes.write(owner, "kv"));
      // They arrive together, and so share a transaction.
      process.kill(owner.pid, "SIGSTOP");
      const answered = Promise.all([...some(), read(), ...some()]);
      process.kill(owner.pid, "SIGCONT");
      await answered;
      assert.match(
        writes.all.find(({ error }) => error).error,
        /nothing was changed: .*check th(e|at the) disk/i,
      );
      await owner.kill();
      await audit(disk.folder, writes);
    });
  }

  test("unless the disk then takes no write at all, and the error says so", async (t) => {
    const { disk, owner, writes } = await atWork(t);
    disk.plan({ kinds: SYNC, spread: WRITE, fault: EIO });
    assert.match((await writes.write(owner, "kv")).error, /not in force, but may be after a restart/);
    await auditLive(owner, writes);
    disk.mend();
    assert.equal((await writes.write(owner, "kv")).outcome, "acknowledged");
    await owner.kill();
    await audit(disk.folder, writes);
  });

  for (let seed = FIRST_SEED; seed < FIRST_SEED + howMany("TROUPE_DISK_FAULTS", 4, 100); seed++) {
    test(`after random faults, seed ${seed}`, async (t) => {
      const { disk, draw, owner, writes, member } = await atWork(t, seed);
      const [kinds, calls] = [
        [WRITE, 600],
        [SYNC, 20],
        [WRITE_DATABASE, 60],
        [READ | WRITE, 600],
      ][seed % 4];
      disk.plan({
        kinds,
        spared: draw(calls),
        struck: [1, 3, 2 ** 30][draw(3)],
        fault: [EIO, ENOSPC][draw(2)],
      });
      // A checkpoint that fails is no caller's failure.
      let left = kinds === WRITE_DATABASE ? 400 : 150;
      await writes.flood(owner, member, ({ error }) => error || --left <= 0);
      await owner[draw(2) ? "kill" : "close"]();
      await audit(disk.folder, writes);
    });
  }
});

test("a fault at any point of a first start is an error that the next start gets over", LINUX, async (t) => {
  const disk = new Disk();
  const owner = new Owner(t, { env: disk.env });
  const outcomes = [];
  for (let spared = 0; spared < 120; spared += howMany("TROUPE_START_STEP", 4, 1)) {
    const folder = `${disk.folder}/${spared}`;
    disk.plan({ kinds: ANY_CHANGE, spared, fault: spared % 8 < 4 ? ENOSPC : EIO });
    outcomes.push(await owner.open(folder).then(owner.close, ({ message }) => message));
    disk.mend();
    await owner.open(folder).then(owner.close);
  }
  for (const error of outcomes.filter(Boolean))
    assert.match(error, /^Troupe could not save its state|the disk failed/);
  assert.ok(outcomes[0] && !outcomes.at(-1), "the faults reach from the first call to past the last");
});
