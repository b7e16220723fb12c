import assert from "node:assert/strict";
import { test } from "node:test";
import { EffectRunner } from "../../ts-wrapper/src/service/effects.ts";
import { tellIfLost } from "../../ts-wrapper/src/service/queued.ts";
import { isWorthRetrying, outcomeOf, Undelivered } from "../../ts-wrapper/src/service/refusals.ts";

test("each post's outcome is reported, and a slow one holds up no other chain's", async () => {
  const [slow, allReported] = [Promise.withResolvers(), Promise.withResolvers()];
  const reports = [];
  const outcomes = {
    a1: () => slow.promise,
    b1: () => Promise.reject(new Error("down")),
    c1: () => Promise.reject(new Undelivered("kicked", "refused")),
  };
  const host = { log: { warn() {} }, deliver: ({ id }) => outcomes[id]() };
  const runner = new EffectRunner(host, async ({ id, outcome }) => {
    const count = reports.push(`${id} ${outcome}`);
    if (count === 2) slow.resolve();
    if (count === 3) allReported.resolve();
  });
  for (const id of Object.keys(outcomes)) runner.run({ type: "post", id, chain: id[0] });
  await allReported.promise;
  assert.equal(reports.pop(), "a1 sent");
  assert.deepEqual(reports.sort(), ["b1 failed", "c1 refused"]);
});

test("only an error that another bot could get past is a refusal", () => {
  const refusals = [
    "Call to 'sendMessage' failed! (400: Bad Request: chat not found)",
    "403: Forbidden: bot is not a member of the supergroup chat",
    "Missing Access",
    "An API error occurred: not_in_channel",
    'IRC is not configured for account "rex" (need host and nick in channels.irc).',
  ];
  const faults = ["", "429: Too Many Requests", "502: Bad Gateway", "400: message is too long", "ETIMEDOUT"];
  assert.deepEqual(
    [...refusals, ...faults].filter((cause) => outcomeOf(cause, true) === "refused"),
    refusals,
  );
});

test("a post is tried again if the platform turned it away for now, or never got it", () => {
  const passing = [
    "Call to 'sendMessage' failed! (429: Too Many Requests: retry after 5)",
    "Call to 'sendMessage' failed! (500: Internal Server Error)",
    "You are being rate limited.",
    "A rate-limit has been reached | slack_webapi_rate_limited_error",
    "An HTTP protocol error occurred: statusCode = 503",
    'Feishu send failed: {"http_status":400,"feishu_code":230020}',
  ];
  const final = [
    "400: Bad Request: message 429 not found",
    "Network request for 'sendMessage' failed! | ECONNRESET",
  ];
  for (const cause of passing) assert.equal(outcomeOf(cause, true), "failed", cause);
  for (const cause of final)
    assert.deepEqual([outcomeOf(cause, true), outcomeOf(cause, false)], ["abandoned", "failed"]);
});

test("the notice for a queued message is posted only if that is lost, or is from before a crash", async () => {
  const [posted, reported, allReported] = [[], [], Promise.withResolvers()];
  const host = { deliver: async ({ text }) => void posted.push(text) };
  const runner = new EffectRunner(host, ({ id }) => reported.push(id) === 3 && allReported.resolve());
  const engine = ({ about, text }) =>
    runner.run({ type: "notify", kind: "chat", id: text, run: about, text });
  const [taken, lost] = ["taken", "lost"].map((text) => tellIfLost(engine, { agent: "main" }, text));
  engine({ about: "another process's", text: "crashed" });
  await new Promise(setImmediate);
  assert.deepEqual(reported, ["crashed"]);
  taken(false);
  lost(true);
  await allReported.promise;
  assert.deepEqual(posted, ["crashed", "lost"]);
});

test("a file or an edit outlasts any rate limit or outage, an unknown error twice, and a final one never", () => {
  const tries = (cause) => [0, 1, 2, 50].map((failures) => isWorthRetrying(cause, failures));
  const passing = [
    "You are being rate limited.",
    "slack_webapi_rate_limited_error",
    "Network request for 'editMessageText' failed! | ECONNRESET",
    "another OpenClaw process owns state-lifecycle",
  ];
  const final = [
    "Media exceeds 10MB limit",
    "413: Request Entity Too Large",
    "Host-local media sends only allow buffer-verified images",
    "An API error occurred: missing_scope",
    "400: Bad Request: message to edit not found",
    "Unknown Message",
    "Telegram editMessage is disabled.",
  ];
  for (const cause of passing) assert.deepEqual(tries(cause), [true, true, true, true], cause);
  for (const cause of final) assert.deepEqual(tries(cause), [false, false, false, false], cause);
  assert.deepEqual(tries("Something new"), [true, true, false, false]);
});

test("a notice reports the messages that arrived, also when a file after them did not", async () => {
  const reportOf = (deliver) =>
    new Promise((resolve) =>
      new EffectRunner({ log: { warn() {} }, deliver }, resolve).run({
        type: "notify",
        id: "n1",
        kind: "question",
      }),
    );
  assert.deepEqual((await reportOf(async () => ["7"])).messages, ["7"]);
  const { messages, parts_sent } = await reportOf(() =>
    Promise.reject(new Undelivered("429", "failed", 1, ["7"])),
  );
  assert.deepEqual([messages, parts_sent], [["7"], 1]);
});
