import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { runCheck } from "../../ts-wrapper/src/native/exec.ts";
import "./support/staged.ts";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "troupe-check-")));
after(() => rmSync(cwd, { recursive: true }));

const check = (command, rest = {}, signal = new AbortController().signal) =>
  runCheck({ command, cwd, timeoutMs: 60_000, ...rest }, signal);
const node = (code, ...args) => [process.execPath, "-e", code, ...args];

/** A command whose own child holds a connection to us, which drops when that child dies. */
async function withGrandchild(t, then = "") {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const child = `require("node:net").connect(${server.address().port}, "127.0.0.1", () => console.log("up"))`;
  const command = node(`
    const child = require("node:child_process").spawn(process.execPath, ["-e", ${JSON.stringify(child)}]);
    child.stdout.on("data", () => { ${then} });`);
  const born = once(server, "connection");
  return { command, born, dead: born.then(([socket]) => once(socket.resume(), "close")) };
}

test("exit code 0 passes, in the given folder", async () => {
  assert.deepEqual(await check(node("console.log(process.cwd())")), {
    outcome: "passed",
    output: `${cwd}\n(exit code 0)`,
  });
});

test("another exit code fails, with what was written to stderr", async () => {
  assert.deepEqual(await check(node("console.error('no good'); process.exit(3)")), {
    outcome: "failed",
    output: "no good\n(exit code 3)",
  });
});

test("death by a signal fails", async () => {
  const report = await check(node("process.kill(process.pid, 'SIGTERM')"));
  assert.deepEqual(report, { outcome: "failed", output: "\n(killed by SIGTERM)" });
});

test("arguments meet no shell", async () => {
  const { output } = await check(node("console.log(process.argv[1])", "$HOME; echo *"));
  assert.equal(output, "$HOME; echo *\n(exit code 0)");
});

test("a missing program or folder does not start", async () => {
  for (const [report, cause] of [
    [await check(["troupe-no-such-program"]), /ENOENT/],
    [await check([]), /empty/],
    [await check(node(""), { cwd: join(cwd, "gone") }), /there is no folder/],
  ]) {
    assert.equal(report.outcome, "not_started");
    assert.match(report.output, cause);
  }
});

test("the gateway's secrets stay out of the environment", async (t) => {
  process.env.SOME_API_KEY = "secret";
  t.after(() => delete process.env.SOME_API_KEY);
  const { output } = await check(node("console.log(Object.keys(process.env).join(' '))"));
  assert.match(output, /\bPATH\b/);
  assert.match(output, /\bOPENCLAW_SHELL\b/);
  assert.doesNotMatch(output, /SOME_API_KEY/);
});

test("only the end of a long output is kept", async () => {
  const { output } = await check(node("console.log('first' + '.'.repeat(1e6) + 'last')"));
  assert.match(output, /^\.{7000,8000}last\n\(exit code 0\)$/);
});

test("a timeout kills the whole process group", async (t) => {
  // The addon's clock cannot be mocked, so the timeout grows until the grandchild is born within it.
  for (let seconds = 1, wasBorn = false; !wasBorn; seconds *= 2) {
    const { command, born, dead } = await withGrandchild(t);
    void born.then(() => (wasBorn = true));
    const report = await check(command, { timeoutMs: seconds * 1000 });
    assert.deepEqual(report, { outcome: "failed", output: `\n(timed out after ${seconds} s)` });
    if (wasBorn) await dead;
  }
});

test("so does an abort", async (t) => {
  const { command, born, dead } = await withGrandchild(t);
  const control = new AbortController();
  const report = check(command, {}, control.signal);
  await born;
  control.abort();
  assert.equal((await report).outcome, "failed");
  await dead;
});

test("a command that passes leaves nothing running", async (t) => {
  const { command, dead } = await withGrandchild(t, "process.exit(0)");
  assert.equal((await check(command)).outcome, "passed");
  await dead;
});
