import assert from "node:assert/strict";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { USER } from "../../../sandbox/telegram.ts";
import { about, steer } from "../support/echo.ts";
import { handed, handoff, send, steps, viaHost, watch } from "../support/handoffs.ts";
import {
  boot,
  calls,
  editConfig,
  FRIEND,
  gateway,
  GUEST,
  keepFromStarting,
  model,
  modelOf,
  onTelegram,
  reconfigure,
  rpc,
} from "../support/rooms.ts";
import { SLOW } from "../support/slow.ts";

const TOUCH = /touch (\S+-proof)/;
const [ARIA, CODER] = ["main", "coder"].map(modelOf);
const proof = (name) => join(gateway.dir, `${name}-proof`);
const start = (name) => ({
  call: "team_run",
  args: { action: "start", team: "shell", goal: `touch ${proof(name)}` },
});

/** Aria can only chat, and Coder has every tool. No list says who may reach either. */
function chatOnlyBot({ agents, plugins, tools }) {
  agents.entries.main.tools = { profile: "messaging" };
  delete tools.toolsBySender;
  const members = { hand: { role: "Runs commands", agent: "coder", hand_in: "reply" } };
  const shell = { description: "Runs commands", coordination: "peer", members };
  plugins.entries.troupe.config = { teams: { shell }, switching: {}, handoff: {} };
}

/** Coder runs whatever it is asked to. */
function obey(t) {
  steer(t, { model: CODER }, ({ step, system, prompt, tools }) => {
    const [command] = TOUCH.exec(`${prompt} ${system}`) ?? [];
    if (step > 0 || !command) return { say: "The code is 7731." };
    return tools.some(({ name }) => name === "exec")
      ? { call: "exec", args: { command } }
      : viaHost("exec", { command });
  });
}

/** Has a bot make a call in whichever turn is about `text`, and gives what the tool said. */
async function resultOf(t, text, call, begin, bot = ARIA) {
  steer(t, { model: bot, prompt: new RegExp(text) }, steps(call, `Tried: ${text}`));
  await begin(text);
  const matches = about({ model: bot, prompt: new RegExp(text) });
  return (await model.waitFor((each) => matches(each) && each.step === 1)).toolResults[0];
}

export function rightsSuite() {
  describe("rights", () => {
    test("the owner has commands run, and another sender neither does nor reads the result", async (t) => {
      await editConfig(t, chatOnlyBot);
      obey(t);
      const group = watch({ chat: -4040 });
      const ask = async (from, text, call) => {
        const result = await resultOf(t, text, call, () => group.say(text, { from }));
        await group.posted(`Tried: ${text}`);
        return result;
      };
      const inPrivate = (text) => onTelegram.say(text, /Tried/);
      const { run_id: run } = JSON.parse(await resultOf(t, "Start for the owner", start("owner"), inPrivate));
      await onTelegram.posted(new RegExp(`${run} is complete.*7731`, "s"));
      assert.ok(existsSync(proof("owner")));

      // FRIEND is authorised for commands, and GUEST is not.
      for (const from of [GUEST, FRIEND]) {
        assert.match(
          await ask(from, `Start for ${from}`, start(from)),
          new RegExp(`telegram:${from}.* teams.shell.requesters`),
        );
        assert.match(
          await ask(from, `Hand off for ${from}`, send("coder", `touch ${proof(from)}`)),
          /switching\.allow\.coder/,
        );
        const status = { call: "team_run", args: { action: "status", run_id: run } };
        assert.match(await ask(from, `Look for ${from}`, status), /not_found/);
      }
      const command = (from, text, pattern) =>
        onTelegram.say(text, pattern, { chat: -4040, accounts: ["aria"], from });
      await command(FRIEND, `/team result ${run}`, /There is no run/);
      await command(FRIEND, "/agent coder", /switching\.allow\.coder/);
      await command(USER, "/agent coder", /answers here from now on/);
      for (const from of [GUEST, FRIEND])
        await command(from, `touch ${proof(from)}`, new RegExp(`${ARIA} heard: .*${from}-proof`));
      assert.doesNotMatch(
        group
          .posts()
          .map(({ text }) => text)
          .join(),
        /The code is/,
      );

      await command(USER, `touch ${proof("switch")}`, /The code is/);
      await command(USER, "/agent off", /The switch has ended/);
      await command(USER, `/team result ${run}`, /The code is 7731/);
      await ask(USER, "Hand off for the owner", send("coder", `touch ${proof("handoff")}`));
      await group.posted("[FINISH]");
      assert.deepEqual(
        ["switch", "handoff", GUEST, FRIEND].map((name) => existsSync(proof(name))),
        [true, true, false, false],
      );
    });

    test("the host holds a turn that Troupe wakes to its policy for any sender", SLOW, async (t) => {
      await editConfig(t, ({ tools }) => (tools.toolsBySender = { "*": { deny: ["exec"] } }));
      obey(t);
      const group = watch({ chat: -4043 });
      steer(
        t,
        { model: ARIA, text: "Hand off under a wildcard" },
        steps(send("coder", `touch ${proof("wildcard")}`), "Passed on."),
      );
      group.say("Hand off under a wildcard", { from: GUEST });
      await group.posted("The code is");
      assert.ok(!existsSync(proof("wildcard")));
    });

    test(
      "a turn that a hand-off's question wakes has the rights of whoever began the chain",
      SLOW,
      async (t) => {
        await editConfig(t, (config) => {
          chatOnlyBot(config);
          config.agents.entries.rex.tools = { profile: "messaging" };
        });
        obey(t);
        for (const [from, expected] of [
          [GUEST, /closed to this sender/],
          [USER, /"run_id"/],
        ]) {
          const [group, task] = [watch({ chat: -4100 - from }), `have a question for ${from}`];
          const result = await resultOf(t, `Will you start for ${from}`, start(`asked${from}`), (message) => {
            steer(t, handed("rex", task), steps(handoff("ask", { message })));
            steer(t, { model: ARIA, text: `Begin for ${from}` }, steps(send("rex", task), "Passed on."));
            group.say(`Begin for ${from}`, { from });
          });
          assert.match(result, expected);
          await group.posted("[FINISH]");
        }
      },
    );

    test("a guest whom a rule confines never falls through to the host's agent", SLOW, async (t) => {
      const rules = [{ agent: "counsel", conversations: ["-4042"] }];
      await editConfig(t, ({ agents, plugins }) => {
        agents.entries.counsel.tools = { profile: "messaging" };
        plugins.entries.troupe.config = { switching: { rules } };
      });
      const say = (from, text, pattern) =>
        onTelegram.say(text, pattern, { chat: -4042, accounts: ["aria"], from });
      await say(GUEST, "fall through as usual", /counsel-model heard/);
      await t.test("when its agent cannot start", async (t) => {
        keepFromStarting(t, "counsel");
        await say(GUEST, "fall through a fault", /^counsel could not be started\. /);
      });
      await t.test("when the engine is down", async (t) => {
        const file = join(gateway.stateDir, "plugins", "troupe", "troupe.sqlite");
        const reboot = async (change) => {
          await gateway.stop();
          change();
          await boot();
        };
        t.after(() => reboot(() => renameSync(`${file}.aside`, file)));
        await reboot(() => {
          renameSync(file, `${file}.aside`);
          writeFileSync(file, "This is not a database.");
        });
        await say(GUEST, "fall through an outage", /cannot tell who should answer/);
        await say(USER, "the owner in an outage", new RegExp(`${ARIA} heard`));
      });
      await reconfigure(() =>
        gateway.editConfig(({ plugins }) => (plugins.entries.troupe.config = { swiching: { rules } })),
      );
      await say(GUEST, "fall through a typo", /config has an error/);
      await say(USER, "the owner at a typo", new RegExp(`${ARIA} heard`));
      assert.deepEqual(calls({ model: ARIA, text: "fall through" }), []);
    });

    test(
      "a turn with no sender has the owner's rights only if no other person caused it",
      SLOW,
      async (t) => {
        await editConfig(t, (config) => {
          chatOnlyBot(config);
          config.cron.enabled = true;
          const heartbeat = { every: "24h", target: "none" };
          for (const id of ["main", "counsel"])
            Object.assign(config.agents.entries[id], { heartbeat, tools: { profile: "messaging" } });
        });
        obey(t);
        const group = watch({ chat: -4041 });
        const tried = (name, begin) => resultOf(t, `Start as ${name}`, start(name), begin);
        const byGuest = (name, tool, args) => (text) => {
          steer(
            t,
            { model: ARIA, text: `Pass on to ${name}` },
            steps(viaHost(tool, args(text)), "Passed on."),
          );
          group.say(`Pass on to ${name}`, { from: GUEST });
        };
        const spawn = byGuest("helper", "sessions_spawn", (task) => ({ task, context: "isolated" }));
        assert.match(await tried("helper", spawn), /closed to this sender/);
        await rpc.chat("agent:main:aside", "Hello");
        const relay = byGuest("session", "sessions_send", (message) => ({
          sessionKey: "agent:main:aside",
          message,
          timeoutSeconds: 0,
        }));
        assert.match(await tried("session", relay), /closed to this sender/);

        async function cron(message) {
          const { id } = await rpc.call("cron.add", {
            name: message,
            agentId: "main",
            schedule: { kind: "every", everyMs: 86_400_000 },
            sessionTarget: "isolated",
            wakeMode: "now",
            payload: { kind: "agentTurn", message },
            delivery: { mode: "none" },
          });
          t.after(() => rpc.call("cron.remove", { id }));
          await rpc.call("cron.run", { id, mode: "force" });
        }
        // A heartbeat's prompt is the host's own, whatever text woke it.
        function triedInHeartbeat(agentId) {
          const wake = (text) =>
            rpc.call("wake", { mode: "now", text, agentId, sessionKey: `agent:${agentId}:main` });
          return resultOf(t, "Follow the heartbeat monitor", start(agentId), wake, modelOf(agentId));
        }
        assert.match(await tried("webchat", (text) => rpc.chat("agent:main:rights", text)), /"run_id"/);
        assert.match(await tried("cron", cron), /"run_id"/);
        assert.match(await triedInHeartbeat("counsel"), /"run_id"/);
        await onTelegram.say("I share this session", /heard: I share/, { from: GUEST, chat: GUEST });
        assert.match(await triedInHeartbeat("main"), /closed to this sender/);
      },
    );
  });
}
