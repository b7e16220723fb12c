// SIGKILL for a process that has the real addon open. TROUPE_KILLS says how many, and TROUPE_FIRST_SEED
// repeats a folder's story, though its writers race anew.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { loadAddon } from "../../ts-wrapper/src/native/loader.ts";
import { audit } from "./support/audit.ts";
import { ANY_CHANGE, Disk, KILL, LINUX, PATIENT, PRETEND, SYNC, WRITE_DATABASE } from "./support/disk.ts";
import { CREATE, preload, REMOVE } from "./support/disk.ts";
import { toFirstRelease } from "./support/first-release.ts";
import { Died, Owner } from "./support/owner.ts";
import { FIRST_SEED, howMany, seeded } from "./support/seeds.ts";
import { Writes } from "./support/writes.ts";

/** One folder, and the owners that die on it one after another. */
class Story {
  constructor(t, seed, options) {
    this.t = t;
    this.draw = seeded(seed);
    this.disk = new Disk(options);
    this.writes = new Writes(this.draw);
  }

  /** Has the process killed within one of its next `calls` calls of these kinds. */
  killWithin(calls, kinds = ANY_CHANGE) {
    this.disk.plan({ kinds, spared: this.draw(calls), fault: KILL });
  }

  /** Opens the folder, and writes until the process dies. `aim` comes once a run is under way. */
  async live({ aim, afterWrite } = {}) {
    const owner = new Owner(this.t, { env: this.disk.env });
    try {
      await owner.open(this.disk.folder);
      const member = await this.writes.startRun(owner);
      await aim?.(owner, member);
      await this.writes.flood(owner, member, () => void afterWrite?.(owner));
    } catch (error) {
      if (!(error instanceof Died)) throw error;
    }
    assert.equal(await owner.ended, "SIGKILL");
    assert.equal(this.writes.all.find(({ error }) => error)?.error, undefined);
    this.disk.mend();
  }
}

const DEATHS = {
  opening(story) {
    story.killWithin(50);
    return story.live();
  },
  writing: (story) => story.live({ aim: () => story.killWithin(1_500) }),
  syncing: (story) => story.live({ aim: () => story.killWithin(15, SYNC) }),
  checkpoint: (story) => story.live({ aim: () => story.killWithin(60, WRITE_DATABASE) }),
  closing: (story) =>
    story.live({
      async aim(owner, member) {
        await story.writes.floodWith(owner, member, 1 + story.draw(20));
        story.killWithin(40);
        await owner.close();
        await owner.kill();
      },
    }),
  "from outside"(story) {
    let left = story.draw(80);
    return story.live({ afterWrite: (owner) => left-- === 0 && owner.kill() });
  },
  upgrading(story) {
    toFirstRelease(story.disk.folder);
    story.killWithin(120);
    return story.live();
  },
};
/** The first is of a folder's first owner, as it makes the database. */
const STORY = [
  "opening",
  "from outside",
  "upgrading",
  "writing",
  "opening",
  "checkpoint",
  "syncing",
  "closing",
];

describe("SIGKILL loses no acknowledged write, and halves none", LINUX, () => {
  const kills = howMany("TROUPE_KILLS", 16, 500);
  for (let done = 0, seed = FIRST_SEED; done < kills; done += STORY.length, seed++) {
    test(`seed ${seed}`, PATIENT, async (t) => {
      const story = new Story(t, seed);
      for (const death of STORY.slice(0, kills - done)) {
        await DEATHS[death](story);
        await audit(story.disk.folder, story.writes).catch((cause) => {
          throw new Error(`Killed: ${death}. ${cause.message}`, { cause });
        });
      }
      t.diagnostic(
        `${story.writes.count("acknowledged")} acknowledged, ${story.writes.count("unknown")} not`,
      );
      story.disk.remove();
    });
  }
});

test("a kill at any point of the move from troupe.db loses nothing", { ...LINUX, ...PATIENT }, async (t) => {
  const story = new Story(t, FIRST_SEED);
  await DEATHS["from outside"](story);
  const stages = new Set();
  for (
    let spared = 0, isOpen = false;
    !isOpen;
    spared += 1 + story.draw(howMany("TROUPE_MOVE_STEP", 12, 1))
  ) {
    const disk = new Disk();
    for (const name of readdirSync(story.disk.folder))
      copyFileSync(join(story.disk.folder, name), join(disk.folder, name.replace(".sqlite", ".db")));
    disk.plan({ kinds: SYNC | CREATE | REMOVE | WRITE_DATABASE, spared, fault: KILL });
    const owner = new Owner(t, { env: disk.env });
    isOpen = await owner.open(disk.folder).then(
      () => true,
      (error) => assert.ok(error instanceof Died, error),
    );
    await owner.kill();
    stages.add(existsSync(join(disk.folder, "troupe.db")) ? "before" : "after");
    loadAddon().verify(disk.folder);
    await audit(disk.folder, story.writes);
    disk.remove();
  }
  assert.deepEqual([...stages], ["before", "after"]);
});

describe("on a file system that is unsafe for a WAL", LINUX, () => {
  test("there is none, and kills and power cuts lose no acknowledged write", PATIENT, async (t) => {
    const story = new Story(t, FIRST_SEED, { isShared: true, keepSynced: true });
    for (const death of ["from outside", "syncing", "checkpoint", "writing"]) {
      await DEATHS[death](story);
      assert.doesNotMatch(readdirSync(story.disk.folder).join(), /-wal|-shm/);
      await audit(story.disk.synced, story.writes);
      // As a command does, before any owner has undone the change that was under way.
      loadAddon().verify(story.disk.folder);
      await audit(story.disk.folder, story.writes);
    }
  });

  test("a database that had one goes on, and another process reads it meanwhile", PATIENT, async (t) => {
    const story = new Story(t, FIRST_SEED);
    await DEATHS["from outside"](story);
    const { folder } = story.disk;
    const owner = new Owner(t, { env: { LD_PRELOAD: preload("shared-disk") } });
    await owner.open(folder);
    assert.doesNotMatch(readdirSync(folder).join(), /-wal|-shm/);
    let left = 30;
    await story.writes.flood(owner, await story.writes.startRun(owner), () => {
      loadAddon().verify(folder);
      return --left <= 0;
    });
    assert.equal(story.writes.all.find(({ error }) => error)?.error, undefined);
    await owner.kill();
    await audit(folder, story.writes);
  });
});

// The kernel keeps what a killed process wrote, synced or not. These see only what was synced.
describe("a power cut", LINUX, () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + howMany("TROUPE_POWER_CUTS", 4, 100) / 4; seed++) {
    test(`loses no acknowledged write, seed ${seed}`, PATIENT, async (t) => {
      const story = new Story(t, seed, { keepSynced: true });
      for (const death of ["syncing", "checkpoint", "from outside", "closing"]) {
        await DEATHS[death](story);
        await audit(story.disk.synced, story.writes);
      }
      story.disk.remove();
    });
  }

  test("is found out if a single acknowledgement came with no sync", PATIENT, async (t) => {
    const story = new Story(t, FIRST_SEED, { keepSynced: true });
    await story.live({
      async aim(owner) {
        story.disk.plan({ kinds: SYNC, fault: PRETEND });
        await story.writes.write(owner, "kv");
        await owner.kill();
      },
    });
    await audit(story.disk.folder, story.writes);
    await assert.rejects(audit(story.disk.synced, story.writes), /kv w1x was acknowledged, and is lost/);
  });
});
