import assert from "node:assert/strict";
import { test } from "node:test";
import { sendJson, serve } from "../../sandbox/serve.ts";
import { DiscordHistory } from "../../ts-wrapper/src/host/rooms/discord.ts";

const TOKEN = "made.up.s3cret";
const NOON = Date.UTC(2026, 0, 1, 12);

const message = (id, content, second = 0, rest = {}) => ({
  type: 0,
  author: { id },
  content,
  timestamp: `2026-01-01T12:00:0${second}.000000+00:00`,
  ...rest,
});
const HELLO = [message("7", "hello")];

const answer =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

/** A reader, and a Discord that gives `answers` in order and then says hello. */
async function discord(t, answers = [], options = () => ({})) {
  const requests = [];
  const warnings = [];
  const server = await serve(async (request, response) => {
    requests.push(request);
    const next = answers.shift();
    if (next) next(response);
    else sendJson(response, 200, HELLO);
  });
  t.after(async () => {
    await server.close();
    assert.doesNotMatch(warnings.join("\n"), /s3cret/, "the token is never logged");
  });
  let now = NOON;
  let round = 0;
  const history = new DiscordHistory({
    baseUrl: `${server.url}/api/v10`,
    warn: (line) => warnings.push(line),
    now: () => now,
    timeoutMs: 30_000,
    ...options(server.url),
  });
  const read = (rest) =>
    history.read({ key: `round ${++round}`, channel: "100", token: TOKEN, limit: 15, ...rest });
  async function asks(rest) {
    const before = requests.length;
    await read(rest);
    return requests.length > before;
  }
  return { read, asks, requests, warnings, wait: (ms) => (now += ms) };
}

function assertWarned(warnings, pattern) {
  assert.equal(warnings.length, 1, warnings.join("\n"));
  assert.match(warnings[0], pattern);
}

test("asks as Discord documents it, and gives the messages oldest first", async (t) => {
  const newestFirst = [message("9", "third", 2, { type: 19 }), message("8", "second"), message("7", "first")];
  const { read, requests, warnings } = await discord(t, [answer(200, newestFirst)]);
  assert.deepEqual(await read(), [
    { author: "7", text: "first", at: NOON },
    { author: "8", text: "second", at: NOON },
    { author: "9", text: "third", at: NOON + 2000 },
  ]);
  const [{ method, url, headers }] = requests;
  assert.equal(`${method} ${url}`, "GET /api/v10/channels/100/messages?limit=15");
  assert.equal(headers.authorization, `Bot ${TOKEN}`);
  assert.match(headers["user-agent"], /^DiscordBot \(https:\/\/\S+, \d+\.\d+\.\d+\)/);
  assert.deepEqual(warnings, []);
});

test("keeps the limit in range, and reads the address and the token as the host does", async (t) => {
  const { read, requests } = await discord(t, [], (url) => ({ baseUrl: ` ${url}/api/v10/ ` }));
  for (const limit of [0, 2.5, 500, NaN]) await read({ limit, token: ` Bot ${TOKEN}\n` });
  assert.deepEqual(
    requests.map(({ url }) => url),
    [1, 2, 100, 1].map((limit) => `/api/v10/channels/100/messages?limit=${limit}`),
  );
  assert.equal(requests[0].headers.authorization, `Bot ${TOKEN}`);
});

test("leaves out notices and broken entries, and hides a token that was pasted", async (t) => {
  const pin = message("7", "", 0, { type: 6 });
  const photo = message("8", "", 0, { attachments: [{ id: "1" }] });
  const broken = [null, 3, { content: "who?" }, message("7", "when?", 0, { timestamp: "soon" })];
  const { read, warnings } = await discord(t, [
    answer(200, [message("9", `try ${TOKEN}`), photo, pin, ...broken]),
  ]);
  assert.deepEqual(
    (await read()).map(({ author, text }) => [author, text]),
    [
      ["8", ""],
      ["9", "try [token]"],
    ],
  );
  assert.deepEqual(warnings, []);
});

test("three bots share one fetch for a message, whenever they ask", async (t) => {
  const { read, asks, requests } = await discord(t);
  const [first, second] = await Promise.all([read({ key: "a" }), read({ key: "a", token: "another" })]);
  assert.deepEqual(first, second);
  first.pop();
  assert.deepEqual(await read({ key: "a" }), [{ author: "7", text: "hello", at: NOON }]);
  assert.equal(requests.length, 1);
  assert.ok(await asks({ key: "b" }));
});

test("a failed fetch is shared too, and old ones are forgotten", async (t) => {
  const { read, asks } = await discord(t, [answer(502, "Bad gateway")]);
  assert.deepEqual(await read({ key: "a" }), []);
  assert.ok(!(await asks({ key: "a" })));
  for (let round = 0; round < 64; round++) assert.ok(await asks());
  assert.ok(await asks({ key: "a" }));
});

const exhausted = { "x-ratelimit-remaining": "0", "x-ratelimit-reset-after": "2.5" };
const globally = { "retry-after": "3", "x-ratelimit-global": "true" };
for (const [name, first, pauseMs, scope, warning] of [
  ["429 with Retry-After", answer(429, "<html>", { "retry-after": "3" }), 3000, "channel", /rate limited/],
  [
    "429 with retry_after",
    answer(429, { retry_after: 1.25, global: false }),
    1250,
    "channel",
    /rate limited/,
  ],
  [
    "429 with no usable time",
    answer(429, { retry_after: -1 }, { "retry-after": "x" }),
    60_000,
    "channel",
    /429/,
  ],
  ["429 with an absurd time", answer(429, { retry_after: 1e12 }), 86_400_000, "channel", /429/],
  ["429 that outlasts its bucket", answer(429, { retry_after: 9 }, exhausted), 9000, "channel", /429/],
  ["429 that its body calls global", answer(429, { retry_after: 2, global: true }), 2000, "bot", /429/],
  ["429 that its header calls global", answer(429, "", globally), 3000, "bot", /429/],
  ["an exhausted bucket", answer(200, HELLO, exhausted), 2500, "channel"],
  ["401", answer(401, { message: `Bad ${TOKEN}` }), 3_600_000, "bot", /refused.*discordBotToken/],
  ["403", answer(403, { code: 50001 }), 300_000, "channel", /100.*View Channel and Read Message History/],
  ["404", answer(404, { code: 10003 }), 300_000, "channel", /100 was not found/],
]) {
  test(`${name} pauses the ${scope}`, async (t) => {
    const { read, asks, wait, warnings } = await discord(t, [first]);
    assert.equal((await read()).length, warning ? 0 : 1);
    wait(pauseMs - 1);
    assert.ok(!(await asks()));
    assert.equal(await asks({ channel: "200" }), scope === "channel");
    assert.ok(await asks({ token: "another" }), "a new token starts afresh");
    wait(1);
    assert.equal((await read()).length, 1);
    if (warning) assertWarned(warnings, warning);
    else assert.deepEqual(warnings, []);
  });
}

test("a missing permission is reported once for each channel", async (t) => {
  const { read, wait, requests, warnings } = await discord(t, Array(3).fill(answer(403, {})));
  for (const channel of ["100", "100", "200"]) {
    await read({ channel });
    wait(300_000);
  }
  assert.equal(requests.length, 3);
  assert.deepEqual(
    warnings.map((line) => /channel (\d+)/.exec(line)[1]),
    ["100", "200"],
  );
});

for (const [name, failure, warning] of [
  ["bad JSON", answer(200, `[{"content": "${TOKEN}`), /not a list/],
  ["JSON that is not a list", answer(200, { message: TOKEN }), /not a list/],
  ["an empty list", answer(200, []), /Read Message History/],
  ["a huge answer", answer(200, [message("7", "x".repeat(3_000_000))]), /too large/],
  ["a server error", answer(500, TOKEN), /answered 500/],
  ["a redirect", answer(302, "", { location: "/elsewhere" }), /redirect/],
  ["a dropped connection", (response) => response.destroy(), /request failed/],
]) {
  test(`${name} gives no messages and one warning`, async (t) => {
    const { read, requests, warnings } = await discord(t, [failure, failure]);
    assert.deepEqual([await read(), await read()], [[], []]);
    assert.equal(requests.length, 2);
    assertWarned(warnings, warning);
    assert.equal((await read()).length, 1);
  });
}

for (const [name, hang] of [
  ["before the headers", () => {}],
  ["in the body", (response) => response.writeHead(200).write("[")],
]) {
  test(`a hang ${name} ends at the timeout`, { timeout: 10_000 }, async (t) => {
    const { read, warnings } = await discord(t, [hang], () => ({ timeoutMs: 200 }));
    assert.deepEqual(await read(), []);
    assertWarned(warnings, /within 200 ms/);
  });
}

test("messages without their text still count, and point to the intent", async (t) => {
  const { read, warnings } = await discord(t, [answer(200, [message("7", "", 0, { embeds: [] })])]);
  assert.deepEqual(await read(), [{ author: "7", text: "", at: NOON }]);
  assertWarned(warnings, /Message Content Intent/);
});

test("a malformed token or channel is neither sent nor logged", async (t) => {
  const { asks, warnings } = await discord(t);
  for (const token of ["", "s3cret\nmore", "s3cret more", "s3cret…"]) assert.ok(!(await asks({ token })));
  assertWarned(warnings, /malformed/);
  for (const channel of ["", "../users/@me", TOKEN]) assert.ok(!(await asks({ channel })));
  assertWarned(warnings.slice(1), /not a Discord channel id/);
});

test("a bad address leads to no request at all, not even to Discord's own", async (t) => {
  const { mock } = t.mock.method(globalThis, "fetch", async () => Response.json(HELLO));
  for (const baseUrl of [
    "nonsense",
    "ftp://127.0.0.1/api",
    "http://discord.invalid/api/v10",
    "https://bot:s3cret@discord.invalid/api/v10",
    "https://discord.invalid/api?v=10",
    "https://discord.invalid/api#v10",
  ]) {
    const { read, warnings } = await discord(t, [], () => ({ baseUrl }));
    assert.deepEqual(await read(), []);
    assertWarned(warnings, /DISCORD_API_URL must/);
  }
  assert.equal(mock.callCount(), 0);
});

test("with no address, it asks Discord's own", async (t) => {
  const { mock } = t.mock.method(globalThis, "fetch", async () => Response.json(HELLO));
  for (const baseUrl of [undefined, " "]) await (await discord(t, [], () => ({ baseUrl }))).read();
  assert.deepEqual(
    mock.calls.map((call) => call.arguments[0]),
    Array(2).fill("https://discord.com/api/v10/channels/100/messages?limit=15"),
  );
});

test("a log that throws does not make it reject", async (t) => {
  const { read } = await discord(t, [answer(500, "")], () => ({ warn: assert.fail }));
  assert.deepEqual(await read(), []);
});
