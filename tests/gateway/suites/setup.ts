import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { GROUP } from "../../../sandbox/telegram.ts";
import { finish, order, play, toolNames } from "../support/script.ts";
import { ensureSetUp, folder, gateway, model, reconfigure, say, setUpWith } from "../support/world.ts";
import { SLOW } from "../support/slow.ts";

const setup = (...flags) => gateway.cli("troupe", "setup", ...flags);
const configText = () => readFileSync(gateway.configPath, "utf8");
const withoutMeta = (config) => ({ ...config, meta: undefined });

async function chatsAnswer() {
  await say("ping", /^pong/);
  await say("ping", /^pong/, { chat: GROUP });
}

let original;

export function setupSuite() {
  describe("setup", () => {
    test("before it, chats work and a run is refused with what to do", async () => {
      original = gateway.readConfig();
      await chatsAnswer();
      const reply = await say(order("product", "a shop"), /^(Started|Refused)/);
      assert.match(reply, /^Refused.*openclaw troupe setup/s);
    });

    test("--dry-run, and no --yes without a terminal, show the change and write nothing", SLOW, async () => {
      const before = configText();
      const [dry, unasked] = await Promise.all([setup("--dry-run"), setup()]);
      assert.equal(dry.code, 0, dry.stderr);
      assert.match(dry.stdout, /\+ agents\.entries\.at--product--pm\.model\.primary: "sandbox\/planner"/);
      assert.equal(unasked.code, 1);
      assert.match(unasked.stderr, /Nothing was written.*--yes/);
      assert.equal(configText(), before);
      assert.ok(!existsSync(join(folder, "setup.json")));
    });

    test("--yes writes the agents and the grant, and the gateway takes them in without a restart", async () => {
      const since = gateway.log.length;
      const { code, stderr } = await reconfigure(() => setup("--yes"));
      assert.equal(code, 0, stderr);
      assert.match(stderr, /The running gateway has this config/);
      const { agents, plugins } = gateway.readConfig();
      assert.deepEqual(agents.entries["at--product--web"], {
        workspace: join(folder, "workspaces", "product", "web"),
        model: { primary: "sandbox/front" },
        tools: { deny: ["exec"] },
      });
      assert.deepEqual(agents.entries["at--peers--ann"].tools, { allow: ["read", "troupe"] });
      assert.equal(plugins.entries.troupe.hooks.allowConversationAccess, true);
      await chatsAnswer();
      assert.match(await say("/team list", /^product/), /^product .*Idle\.$/m);
      assert.doesNotMatch(
        gateway.log.slice(since).join("\n"),
        /\[gateway\] ready\b|requires gateway restart/,
      );
    });

    test("under a global allowlist, a member gets the team tools and main does not", SLOW, async (t) => {
      await ensureSetUp();
      const { stdout } = await setUpWith(t, (config) => (config.tools = { allow: ["read"] }));
      assert.match(stdout, /remove Troupe's tools from agents\.entries\.main\.tools\.deny/);
      await say("ping", /^pong/);
      assert.deepEqual(
        toolNames(model.log.at(-1)).filter((name) => name.startsWith("team_")),
        [],
      );
      play("solo", (turn) => finish(turn, "Done all the same."));
      assert.match((await gateway.cli("troupe", "run", "solo", "an errand")).stdout, /Done all the same\./);
    });

    test("a second run changes nothing", SLOW, async () => {
      const before = configText();
      const { code, stdout } = await setup("--yes");
      assert.equal(code, 0);
      assert.match(stdout, /Already set up/);
      assert.equal(configText(), before);
    });
  });
}

export function removalSuite() {
  describe("removal", SLOW, () => {
    test("--remove gives back the config from before setup, and chats still work", async () => {
      original ??= gateway.readConfig();
      await ensureSetUp();
      const { code, stderr } = await reconfigure(() => setup("--remove", "--yes"));
      assert.equal(code, 0, stderr);
      assert.deepEqual(withoutMeta(gateway.readConfig()), withoutMeta(original));
      await chatsAnswer();
    });
  });
}
