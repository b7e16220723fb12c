// The wrapper's own parsers, on seeded arbitrary input.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough, Readable } from "node:stream";
import { test } from "node:test";
import "./support/staged.ts";
import { Config } from "../../ts-wrapper/src/native/addon.ts";
import { claude } from "../../ts-wrapper/src/cli-members/claude.ts";
import { codex } from "../../ts-wrapper/src/cli-members/codex.ts";
import { gemini } from "../../ts-wrapper/src/cli-members/gemini.ts";
import { MemberLog } from "../../ts-wrapper/src/cli-members/log.ts";
import { TeamTools } from "../../ts-wrapper/src/cli-members/team-tools.ts";
import { openToolSocket } from "../../ts-wrapper/src/cli-members/tool-socket.ts";
import { prune } from "../../ts-wrapper/src/cli/prune.ts";
import { listRuns } from "../../ts-wrapper/src/cli/run-list.ts";
import { ask, Service } from "../../ts-wrapper/src/service/service.ts";
import { StateFolder } from "../../ts-wrapper/src/native/state-folder.ts";
import { openTab } from "./support/tab.ts";
import { arbitrary, cases } from "./support/arbitrary.ts";

const ORIGIN = { agent: "main" };
const solo = { description: "Works", coordination: "peer", members: { hand: { agent: "worker" } } };
const HOST = {
  agents: { entries: { main: {}, worker: {} } },
  plugins: { entries: { troupe: { config: { teams: { solo } } } } },
};
/** What JavaScript says of a value that nobody checked. */
const SLIP = /is not a function|is not iterable|Cannot (read|destructure|convert)|internal error/;

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The real service, with a run whose turn lasts. Gives its state folder. */
async function running(t) {
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-"));
  const run = (_, signal) => once(signal, "abort").then(() => ({ outcome: "error", text: "", tokens: 0 }));
  const host = { stateDir, log: console, turns: { run, abort() {} }, config: () => HOST, async deliver() {} };
  const service = await Service.start(host);
  t.after(async () => {
    await service.stop();
    rmSync(stateDir, { recursive: true });
  });
  await ask({ type: "tool", origin: ORIGIN, tool: "team_run", args: { action: "start", goal: "Sweep" } });
  return stateDir;
}

function turnIn(folder) {
  const log = new MemberLog(join(folder, "log"), false, assert.fail);
  const server = { command: "troupe", args: [], env: {} };
  return {
    cli: {},
    cwd: folder,
    system: "",
    message: "",
    server,
    tools: { names: [], wereListed: true },
    calls: [],
    log,
    used: { tokens: 0, usd: 0 },
  };
}

const usage = { input_tokens: 5, output_tokens: 2, cache_read_input_tokens: 1 };
const STREAMS = {
  "Claude Code": {
    driver: claude,
    events: [
      { type: "assistant", message: { id: "m", usage, content: [{ type: "text", text: "Hi" }] } },
      {
        type: "assistant",
        error: "x",
        message: { content: [{ type: "tool_use", name: "Bash", input: {} }] },
      },
      { type: "result", is_error: true, errors: ["No"], usage, permission_denials: [{ tool_name: "Bash" }] },
    ],
    last: [{ type: "result", result: "Done" }],
  },
  Codex: {
    driver: codex,
    events: [
      { type: "item.completed", item: { type: "agent_message", text: "Hi" } },
      { type: "item.completed", item: { type: "error", message: "No", server: "s" } },
      { type: "error", message: "No" },
      { type: "turn.failed", error: { message: "No" } },
      { type: "turn.completed", usage },
    ],
    last: [
      { type: "item.completed", item: { type: "agent_message", text: "Done" } },
      { type: "turn.completed" },
    ],
  },
};

for (const [name, { driver, events, last }] of Object.entries(STREAMS)) {
  test(`no odd event from ${name} costs the turn its result`, async (t) => {
    const [any, folder] = [arbitrary(), scratch(t)];
    for (let left = cases(200); left > 0; left--) {
      const lines = [
        ...any.some(8, () => any.line(any.pick(events))),
        ...last.map((event) => `${JSON.stringify(event)}\n`),
      ];
      const bytes = Buffer.from(lines.join(""));
      const cut = any.below(bytes.length);
      const stdout = Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)], { objectMode: false });
      const turn = turnIn(folder);
      const ending = await driver.converse(turn, { stdin: new PassThrough(), stdout });
      assert.deepEqual(
        [ending, typeof turn.used.tokens],
        [{ outcome: "ok", text: "Done" }, "number"],
        lines.join(""),
      );
    }
  });
}

test("no odd update from Gemini costs the turn its result", async (t) => {
  // The protocol's library reports each line that it drops.
  for (const level of ["error", "warn"]) t.mock.method(console, level, () => {});
  const [any, folder] = [arbitrary(), scratch(t)];
  const said = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  const tool = { sessionUpdate: "tool_call", toolCallId: "1", title: "Reads" };
  const updates = [said("Hi"), tool, { sessionUpdate: "usage_update", used: 5, size: 9 }];
  const notice = (update) => ({
    jsonrpc: "2.0",
    method: "session/update",
    params: { sessionId: "s", update },
  });
  const results = {
    initialize: { protocolVersion: 1 },
    "session/new": { sessionId: "s" },
    "session/prompt": { stopReason: "end_turn" },
  };
  for (let left = cases(40); left > 0; left--) {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const print = (message) => stdout.write(`${JSON.stringify(message)}\n`);
    createInterface({ input: stdin }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      if (!results[method]) return;
      if (method === "session/prompt") {
        const odd = any.some(8, () => any.line(notice(any.pick(updates))));
        // A list is a batch, on which the library ends the connection, and the turn is tried again.
        stdout.write(odd.filter((line) => !line.startsWith("[")).join(""));
        [tool, said("Done")].map(notice).forEach(print);
      }
      print({ jsonrpc: "2.0", id, result: results[method] });
    });
    assert.deepEqual(await gemini.converse(turnIn(folder), { stdin, stdout }), {
      outcome: "ok",
      text: "Done",
    });
    stdout.end();
  }
});

test("the tool socket admits only its token, and serves on after any line", async (t) => {
  const [any, folder] = [arbitrary(), await running(t)];
  const tools = new TeamTools(ORIGIN, turnIn(folder).log, []);
  const server = await openToolSocket(folder, (socket) => tools.serve(socket));
  t.after(() => server.close());
  const { socket: path, token } = JSON.parse(readFileSync(server.ticket, "utf8"));
  for (let left = 30; left > 0; left--) {
    const stranger = connect(path).on("error", () => {});
    stranger.write(`${token.slice(0, any.below(token.length))}${any.text()}?\n`);
    await new Promise((closed) => stranger.resume().on("close", closed));
    assert.equal(stranger.bytesRead, 0);
  }

  const socket = connect(path);
  const answers = createInterface({ input: socket })[Symbol.asyncIterator]();
  socket.write(`${token}\n`);
  assert.equal((await answers.next()).value, "ok");
  const call = (id, args) => ({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name: "team_memory", arguments: args },
  });
  for (let left = cases(200); left > 0; left--) {
    socket.write(any.line(call(left, { action: "set", key: "odd", value: "v", ttl: 5 })));
    socket.write(`${JSON.stringify(call("probe", { action: "get", key: "none" }))}\n`);
    let answer;
    do answer = JSON.parse((await answers.next()).value);
    while (answer.id !== "probe");
    assert.deepEqual(JSON.parse(answer.result.content[0].text), { found: false, key: "none" });
  }
});

test("the tab answers any query in JSON, and changes nothing", async (t) => {
  await running(t);
  const any = arbitrary();
  const { dataUrl, ticket } = await openTab(t);
  const queries = [
    { of: "runs", team: "solo", status: "WORKING", before: "r0009", limit: 5 },
    { of: "tasks", run: "r0001", max_chars: 5 },
    { of: "activity", run: "r0001", after: 1, limit: 5 },
  ];
  const state = () => ask({ type: "view", query: { of: "activity", run: "r0001" } });
  const [before, seen] = [await state(), new Set()];
  for (let left = cases(200); left > 0; left--) {
    const query = encodeURIComponent(any.line(any.pick(queries)).toWellFormed());
    const response = await fetch(
      `${dataUrl}/view?ticket=${ticket}&query=${query}${any.pick(["", "", "&", "%zz"])}`,
    );
    const { error = "" } = await response.json();
    assert.doesNotMatch(error, SLIP);
    seen.add(`${response.status} ${error ? "refused" : "shown"}`);
  }
  assert.deepEqual([...seen].sort(), ["200 refused", "200 shown", "400 refused"]);
  assert.deepEqual(await state(), before);
});

test("a command's flag works or is refused in words", async (t) => {
  const [any, stateDir] = [arbitrary(), await running(t)];
  const folder = new StateFolder(stateDir, new Config(HOST, stateDir));
  // The commands print text, and the test runner's own messages are bytes.
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream);
    t.mock.method(stream, "write", (chunk, ...rest) => typeof chunk === "string" || write(chunk, ...rest));
  }
  const odd = (good) => any.pick([good, good, good, any.text(), any.text() + good]);
  const commands = {
    runs: async () =>
      listRuns(folder, odd("solo"), { status: odd("Working"), limit: odd("5"), before: odd("r0002") }),
    prune: () => prune(folder, ask, { olderThan: odd("30d"), dryRun: true }),
  };
  for (const command of Object.values(commands)) {
    const seen = new Set();
    for (let left = cases(100); left > 0; left--) {
      const error = await command().catch(({ message }) => message);
      if (error) assert.match(error, /^--[a-z-]+ takes |^There is no (team|run)|is not a run/);
      seen.add(Boolean(error));
    }
    assert.equal(seen.size, 2);
  }
});
