// Usage: node scripts/smoke.ts FOLDER PLATFORM
// Shows that a staged folder or a platform's package works here: its addon and its command each run a team on disk.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Effect } from "../ts-wrapper/src/native/generated.ts";
import { addonFile, commandFile, currentPlatform } from "../ts-wrapper/src/native/platform.ts";
import { main } from "./project.ts";

const teams = {
  solo: { description: "Sweeps", coordination: "peer", members: { hand: { agent: "worker" } } },
};
const HOST = JSON.stringify({
  agents: { entries: { main: {}, worker: {} } },
  plugins: { entries: { troupe: { config: { teams } } } },
});
const START = { tool: "team_run", args: { action: "start", goal: "Sweep" } };
const FINISH = {
  tool: "team_task",
  args: { action: "update", task_id: "t0001", status: "COMPLETED", result: "Swept." },
};

interface Native {
  Config: new (host: string, base: string) => object;
  open(
    folder: string,
    config: object,
  ): Promise<Record<"call" | "poll" | "close", (json?: string) => Promise<string>>>;
}

async function tryAddon(path: string, scratch: string): Promise<void> {
  const addon = createRequire(import.meta.url)(path) as Native;
  const engine = await addon.open(join(scratch, "addon"), new addon.Config(HOST, scratch));
  const effectsOf = async (origin: object, call: object): Promise<Effect[]> => {
    assert.doesNotMatch(await engine.call(JSON.stringify({ type: "tool", origin, ...call })), /"error"/);
    return JSON.parse(await engine.poll()) as Effect[];
  };
  try {
    const started = await effectsOf({ agent: "main", session: "agent:main:main" }, START);
    const { agent, session } = started.find((effect) => effect.type === "wake") ?? assert.fail("No wake.");
    assert.match(JSON.stringify(await effectsOf({ agent, session }, FINISH)), /is complete.*Swept\./);
  } finally {
    await engine.close();
  }
}

function tryCommand(path: string, scratch: string): void {
  const config = join(scratch, "openclaw.json");
  writeFileSync(config, HOST);
  const lines = [
    { as: "requester", ...START },
    { as: "solo/hand", ...FINISH },
  ];
  const input = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  const args = ["simulate", config, "--state", join(scratch, "command")];
  assert.match(execFileSync(path, args, { input, encoding: "utf8" }), /is complete.*Swept\./);
}

await main(async () => {
  const [folder, platform] = process.argv.slice(2);
  if (!folder || !platform) throw new Error("Usage: node scripts/smoke.ts FOLDER PLATFORM");
  if (platform !== currentPlatform()) throw new Error(`This is ${currentPlatform()}, not ${platform}.`);
  const scratch = mkdtempSync(join(tmpdir(), "troupe-smoke-"));
  try {
    await tryAddon(resolve(folder, addonFile(platform)), scratch);
    tryCommand(resolve(folder, commandFile(platform)), scratch);
  } finally {
    rmSync(scratch, { recursive: true, maxRetries: 5 });
  }
  console.log(`${folder} works on ${platform}.`);
});
