// The supervisor inside Node: its streams, and how it gets on with libuv.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { childEnvironment, Process } from "../../ts-wrapper/src/native/exec.ts";
import "./support/staged.ts";

const LIMIT = { timeout: PATIENCE_MS };
const sh = (script, onStderr = () => {}) =>
  new Process({ command: ["sh", "-c", script], cwd: "/", env: childEnvironment() }, onStderr);
const exited = (code) => ({ type: "ended", outcome: "exited", code });

test("much input comes back whole, in order", LIMIT, async () => {
  const child = sh("cat");
  const lines = Array.from({ length: 200_000 }, (_, line) => `línea ${line} 😀\n`).join("");
  child.stdin.write(lines);
  child.stdin.end("no line end");
  assert.ok((await text(child.stdout)) === `${lines}no line end\n`);
  assert.deepEqual(await child.ended, exited(0));
});

test("input that is never read is no error", LIMIT, async () => {
  const child = sh("exit 3");
  await once(child.stdin.end("x".repeat(5e6)), "finish");
  assert.deepEqual(await child.ended, exited(3));
});

test("stderr comes before its line ends", LIMIT, async () => {
  const { promise, resolve } = Promise.withResolvers();
  const child = sh("printf 'Password: ' >&2; cat", resolve);
  assert.equal(await promise, "Password: ");
  child.stdin.end();
  await child.ended;
});

test("stdout can end long before the program", LIMIT, async () => {
  const child = sh("echo bye; exec sleep 600 >&-");
  assert.equal(await text(child.stdout), "bye\n");
  child.cancel();
  assert.equal((await child.ended).outcome, "canceled");
});

test("a flood that nobody reads fills no memory, and holds up no cancel", LIMIT, async () => {
  const child = sh("trap '' TERM; yes");
  await once(child.stdout, "readable");
  child.cancel();
  assert.equal((await child.ended).outcome, "canceled");
  assert.ok(child.stdout.readableLength < 2 * 1024 * 1024);
});

test("a line that never ends is cut", LIMIT, async () => {
  const child = sh("head -c 40000000 /dev/zero | tr '\\0' x; echo; echo next");
  const lengths = (await text(child.stdout)).split("\n").map(({ length }) => length);
  assert.deepEqual(lengths, [16 * 1024 * 1024, 4, 0]);
});

test("SIGPIPE, which Node ignores, works in the program", LIMIT, async () => {
  assert.deepEqual(await sh("kill -PIPE $$").ended, {
    type: "ended",
    outcome: "signaled",
    signal: "SIGPIPE",
  });
});

test("Node's own children and its file pool work beside many programs", LIMIT, async () => {
  const children = Array.from({ length: 12 }, (_, code) => sh(`cat; exit ${code}`));
  assert.ok(await readFile(import.meta.filename));
  const own = children.map((_, code) => once(spawn("sh", ["-c", `exit ${code}`]), "exit"));
  for (const child of children) child.stdin.end();
  for (const [code, child] of children.entries()) {
    assert.deepEqual(await child.ended, exited(code));
    assert.deepEqual(await own[code], [code, null]);
  }
});

test("Node can exit while a program runs, and once none does it exits by itself", LIMIT, async () => {
  const importing = (path) => `await import(${JSON.stringify(import.meta.resolve(path))})`;
  const program = (command, then) => `${importing("./support/staged.ts")};
    const { Process } = ${importing("../../ts-wrapper/src/native/exec.ts")};
    new Process({ command: ${JSON.stringify(command)}, cwd: "/", env: {} }, () => {}); ${then}`;
  for (const code of [program(["sleep", "600"], "process.exit(0)"), program(["true"], "")]) {
    await promisify(execFile)(process.execPath, ["--input-type=module", "-e", code]);
  }
});
