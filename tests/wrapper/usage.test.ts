// What the wrapper makes of the host's figures, and of a turn that takes several runs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { resetTimeIn } from "../../ts-wrapper/src/cli-members/codex.ts";
import { pricedModels } from "../../ts-wrapper/src/host/gateway/catalog.ts";
import { usageOf } from "../../ts-wrapper/src/host/gateway/prices.ts";
import { inTries, turnIdOf } from "../../ts-wrapper/src/service/tries.ts";
import { NOTHING, readable, total, UNRECORDED } from "../../ts-wrapper/src/service/usage.ts";

const ZEROS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

describe("the host's cost of 0", () => {
  const usdOn = (baseUrl, cost, request) => {
    const written = { models: { providers: { P: { baseUrl, models: [{ id: "m", cost }] } } } };
    return usageOf({ provider: "p", model: "m", input: 9, usd: 0, ...request }, 0, written).usd;
  };

  test("is free where the config says so of a server on the operator's network", () => {
    for (const url of [
      "http://127.0.0.1:1",
      "http://[::1]/v1",
      "http://192.168.1.2",
      "http://box:1",
      "http://a.local",
    ])
      assert.equal(usdOn(url, ZEROS), 0, url);
  });

  test("is unknown with no price, and with the zeros that onboarding writes for a remote one", () => {
    assert.equal(usdOn("http://127.0.0.1:1", undefined), undefined);
    assert.equal(usdOn("http://127.0.0.1:1", { ...ZEROS, input: 3 }), undefined);
    for (const url of [
      "https://models.example/v1",
      "http://[2001:db8::1]",
      "http://192.0.2.1",
      "nonsense",
      undefined,
    ])
      assert.equal(usdOn(url, ZEROS), undefined, url);
  });

  test("holds for a request that was refused, or that the provider billed at 0", () => {
    assert.equal(usdOn("https://models.example", undefined, { input: 0 }), 0);
    assert.equal(usdOn("https://models.example", undefined, { isBilled: true }), 0);
  });
});

test("a model's price is the config's, or else that of the catalog that the host ships with", () => {
  const command = join(import.meta.dirname, "../../node_modules/.bin/openclaw");
  const providers = {
    openai: { models: [{ id: "gpt-5.5", cost: ZEROS }, { id: "gpt-5.4" }] },
    own: {
      baseUrl: "http://localhost",
      models: [{ id: "free", cost: ZEROS }, { id: "paid", cost: { input: 1 } }, { id: "vague" }],
    },
  };
  const priced = pricedModels({ models: { providers } }, command);
  const asked = ["anthropic/claude-opus-5", "openai/gpt-5.4", "own/free", "own/paid"];
  const unpriced = ["google/gemini-2.5-pro", "openai/gpt-5.5", "own/vague"];
  assert.deepEqual(
    [...asked, ...unpriced].filter((model) => priced.includes(model)),
    asked,
  );
});

test("a sum keeps what is known, and never turns an unknown cost into 0", () => {
  const paid = { tokens: 5, cached_tokens: 2, usd: 0.5 };
  assert.deepEqual(total([paid, NOTHING, paid]), { tokens: 10, cached_tokens: 4, usd: 1 });
  assert.deepEqual(total([total([paid, UNRECORDED]), NOTHING]), { ...paid, is_partial: true });
  assert.deepEqual(total([NOTHING, { tokens: 5 }]), { tokens: 5 });
});

test("an amount that the engine could not read becomes unknown", () => {
  for (const usd of [NaN, Infinity, -1])
    assert.equal(
      JSON.stringify(readable({ tokens: 1.5, cached_tokens: 7, usd, is_partial: true })),
      '{"tokens":2,"cached_tokens":2}',
    );
});

test("Codex's local reset time is read with or without a date, and rounded up", () => {
  const now = new Date(2030, 4, 6, 9);
  assert.equal(resetTimeIn("Limit. Try again at 3:05 PM.", now), +new Date(2030, 4, 6, 15, 6));
  assert.equal(resetTimeIn("or try again at Jan 2nd, 2031 12:19 AM.", now), +new Date(2031, 0, 2, 0, 20));
  assert.equal(resetTimeIn("Try again later.", now), undefined);
});

describe("a turn of several runs", () => {
  const ok = { report: { outcome: "ok", text: "Done.", tokens: 10, usd: 0.5 } };
  const failing = (failed, text) => ({ report: { outcome: "error", text, tokens: 1, usd: 0.25 }, failed });
  const granted = { grant: { tools: ["read"], model: "p/a" } };

  async function play(launch, tries, signal = new AbortController().signal) {
    const runs = [];
    const run = async (turn) => tries[runs.push(turn) - 1];
    const report = await inTries(
      { id: "w1", message: "Work.", launch },
      ["p/b", "p/c"].values(),
      run,
      signal,
    );
    return { report, runs };
  }

  test("goes through the fallbacks with the same grant, and is charged for each", async () => {
    const { report, runs } = await play(granted, [failing("model", "429"), ok]);
    assert.deepEqual(report, { outcome: "ok", text: "Done.", tokens: 11, usd: 0.75 });
    assert.deepEqual(runs[1].launch, { grant: { tools: ["read"], model: "p/b" } });
    assert.match(runs[1].message, /another has taken over/);
    assert.notEqual(runs[1].id, runs[0].id);
    assert.equal(turnIdOf(runs[1].id), "w1");
  });

  test("tells each model's error when all fail", async () => {
    const { report } = await play(
      granted,
      ["429", "503 | busy", "401"].map((text) => failing("model", text)),
    );
    assert.equal(report.text, "All models failed (3): p/a: 429 | p/b: 503; busy | p/c: 401");
  });

  test("outlasts the host's time limit only if its deadline can move", async () => {
    const tries = [failing("limit", "timed out"), ok];
    assert.equal((await play(undefined, tries)).report.text, "timed out");
    assert.equal((await play({ is_extensible: true }, tries)).report.text, "Done.");
  });

  test("begins no run once it is aborted", async () => {
    assert.equal((await play(granted, [failing("model", "429"), ok], AbortSignal.abort())).runs.length, 1);
  });
});
