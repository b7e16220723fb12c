// One owner for a state folder, and nothing left behind by those who had it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, appendFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { startStandIns } from "../../sandbox/stand-ins.ts";
import { Engine } from "../../ts-wrapper/src/native/addon.ts";
import { loadAddon } from "../../ts-wrapper/src/native/loader.ts";
import { addonFile, currentPlatform } from "../../ts-wrapper/src/native/platform.ts";
import { cliTeam } from "../wrapper/support/cli-team.ts";
import { DIST } from "../wrapper/support/staged.ts";
import { audit } from "./support/audit.ts";
import { loadConfig } from "./support/config.ts";
import { LINUX, newFolder } from "./support/disk.ts";
import { footprint } from "./support/footprint.ts";
import { Owner } from "./support/owner.ts";
import { FIRST_SEED, seeded } from "./support/seeds.ts";
import { fakeHost, startRun } from "./support/service.ts";
import { Writes } from "./support/writes.ts";

const IN_USE = /is in use by another process\. Stop that one/;
const OPTIONS = { ...LINUX, timeout: PATIENCE_MS };
const open = (folder) => Engine.open(folder, loadConfig());
const ownerOf = (folder) => JSON.parse(loadAddon().owner(folder))?.pid;

describe("a second owner", OPTIONS, () => {
  test("is refused in this process and in another, and the first loses nothing by it", async (t) => {
    const [folder, writes] = [newFolder(), new Writes(seeded(FIRST_SEED))];
    const [first, other] = [new Owner(t), new Owner(t)];
    await first.open(folder);
    const member = await writes.startRun(first);
    const { own } = footprint(first.pid, folder);
    const refused = [first, other].map((second) => assert.rejects(second.open(folder), IN_USE));
    await Promise.all([...refused, writes.floodWith(first, member, 30)]);
    assert.deepEqual(footprint(first.pid, folder).own, own);
    assert.equal(ownerOf(folder), first.pid);
    await writes.floodWith(first, member, 10);
    await first.kill();
    await audit(folder, writes);
  });

  test("is refused even if the lock file has been deleted", async (t) => {
    const [folder, first] = [newFolder(), new Owner(t)];
    await first.open(folder);
    rmSync(join(folder, "troupe.lock"));
    assert.equal(ownerOf(folder), first.pid);
    await assert.rejects(open(folder), IN_USE);
  });

  test("of several that start at once on a new folder is the only one", async () => {
    const folder = join(newFolder(), "new");
    const tries = await Promise.allSettled(Array.from({ length: 8 }, () => open(folder)));
    const { fulfilled, rejected } = Object.groupBy(tries, ({ status }) => status);
    await Promise.all(fulfilled.map(({ value }) => value.close()));
    assert.equal(fulfilled.length, 1);
    for (const { reason } of rejected) assert.match(reason.message, IN_USE);
  });

  test("may start once the first is killed, though a child of that lives on", async (t) => {
    const [folder, first] = [newFolder(), new Owner(t)];
    await first.open(folder);
    const child = await first.spawn("sleep", "600");
    t.after(() => process.kill(child));
    await first.kill();
    assert.equal(ownerOf(folder), undefined);
    await (await open(folder)).close();
    assert.ok(process.kill(child, 0));
  });
});

describe("reloads", OPTIONS, () => {
  test("twenty, each in mid-turn, leave no lock, thread, file or timer", async () => {
    const host = fakeHost();
    const held = () => ({
      ...footprint(process.pid, host.folder).own,
      active: process.getActiveResourcesInfo().filter((type) => type === "Timeout"),
    });
    loadAddon();
    const idle = held();
    for (let turn = 0; turn < 20; turn++) {
      const service = await host.start();
      const { run_id } = await startRun();
      await host.turns.waitFor(({ run }) => run === run_id);
      const { threads, files, locks } = held();
      assert.ok(threads === 1 && files > 0 && locks > 0, "they can be seen");
      await service.stop();
    }
    assert.deepEqual(held(), idle);
  });

  test("share one copy of the addon, until it is another", async () => {
    async function loadCopy(edit) {
      const [folder, file] = [newFolder(), addonFile(currentPlatform())];
      cpSync(join(DIST, file), join(folder, file));
      edit?.(join(folder, file));
      const loader = await import(`../../ts-wrapper/src/native/loader.ts?${folder}`);
      loader.lookIn(folder);
      return loader.loadAddon();
    }
    assert.equal(await loadCopy(), loadAddon());
    assert.equal(footprint(process.pid, "none").own.addons, 1);
    assert.notEqual(await loadCopy((file) => appendFileSync(file, "an update")), loadAddon());
  });
});

describe("a gateway that is killed", OPTIONS, () => {
  function gatewayThat(t, program, env) {
    const options = { env: { ...process.env, ...env }, stdio: ["pipe", "inherit", "inherit"] };
    const gateway = spawn(process.execPath, ["--input-type=module", "-e", program], options);
    t.after(() => gateway.kill());
    return gateway;
  }
  const importing = (path) => `await import(${JSON.stringify(import.meta.resolve(path))})`;

  test("takes its verify command with it", async (t) => {
    const server = createServer().listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const connect = `require("node:net").connect(${server.address().port}, "127.0.0.1")`;
    const check = {
      command: ["sh", "-c", '"$0" -e "$1"; true', process.execPath, connect],
      cwd: "/",
      timeoutMs: 1e6,
    };
    const program = `${importing("../wrapper/support/staged.ts")};
      (${importing("../../ts-wrapper/src/native/exec.ts")}).runCheck(${JSON.stringify(check)}, new AbortController().signal)`;
    const gateway = gatewayThat(t, program);
    const [socket] = await once(server, "connection");
    t.after(() => socket.destroy());
    gateway.kill("SIGKILL");
    await once(socket.resume(), "close");
  });

  test("leaves a socket outside a deep state folder only until the next turn", async (t) => {
    const { options, next } = await startStandIns();
    const [member, state] = [{ cli: "claude", cli_options: options }, "deep".repeat(40)];
    const program = `
      const { cliTeam } = ${importing("../wrapper/support/cli-team.ts")};
      await (await cliTeam({ after() {} }, ${JSON.stringify(member)}, { state: "${state}" })).start();
      process.stdin.resume();`;
    const gateway = gatewayThat(t, program, { TMPDIR: newFolder() });
    const cli = await next();
    const ticket = cli.server.env.TROUPE_TICKET;
    const spare = dirname(JSON.parse(readFileSync(ticket, "utf8")).socket);
    gateway.kill("SIGKILL");
    await cli.dead;
    assert.ok(existsSync(spare));

    const team = await cliTeam(t, member, { state });
    cpSync(dirname(dirname(ticket)), join(team.folder, "turns"), { recursive: true });
    await team.start();
    await next();
    assert.ok(!existsSync(spare));
  });
});
