// Brings workflows to the moment at which a crash is worst, and checks them after the restart.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Journal } from "../../../sandbox/journal.ts";
import { finish, hang, improvise, play, seat, stageOf, update } from "./script.ts";
import { ODD } from "./workflow-teams.ts";
import { completed, folder, model, posted, runIn, say, settled, timesEnded, turnsOf } from "./world.ts";

const VENDORS = ["Acme", "Bolt", "Cog"];
const vendorOf = ({ prompt }) => /Ask <(\w+)> for a price/.exec(prompt)?.[1];
const workOf = (turn) => vendorOf(turn) ?? stageOf(turn);
const foldersOfValues = () => readdirSync(join(folder, "given"));

/** Has the requesting agent call team_run with these inputs. Gives its reply, and the tool that it was offered. */
export async function request(team, inputs) {
  let tool;
  const stop = improvise(/Use these inputs/, ({ step, tools, toolResults }) => {
    tool = tools.find(({ name }) => name === "team_run");
    if (step === 0) return { call: "team_run", args: { action: "start", team, goal: "Restock", inputs } };
    const { error, run_id } = toolResults[0].startsWith("{")
      ? JSON.parse(toolResults[0])
      : { error: toolResults[0] };
    return { say: error ? `Refused: ${error}` : `Started ${run_id}.` };
  });
  return { reply: await say("Use these inputs", /^(Started|Refused)/).finally(stop), tool };
}

/** Comes back when the first item is done, and the other two wait for the model. */
export async function stallFanOut() {
  const stalled = new Set();
  const begun = (run, work) => model.waitFor((call) => seat(call).run === run && workOf(call) === work);
  play("buying", async (turn) => {
    const work = workOf(turn);
    // Neither ends before the other has begun.
    if (["needs", "market"].includes(work)) await begun(turn.run, work === "needs" ? "market" : "needs");
    if (work === "pick") return [update(turn, "COMPLETED", { output: { vendors: VENDORS } })][turn.step];
    if (!VENDORS.slice(1).includes(work) || stalled.has(work)) return finish(turn, `Did ${work}.`);
    stalled.add(work);
    return hang();
  });
  const inputs = { part: ODD, abroad: false, count: 11, sizes: ["AA", 9] };
  const run = runIn((await request("buying", inputs)).reply);
  await Promise.all([begun(run, "Bolt"), begun(run, "Cog")]);
  return run;
}

export async function assertFanOutGoesOn(run) {
  const { text } = await posted(new RegExp(`${run}: .*needs your approval`));
  assert.equal(timesEnded(run), 0);
  await say(`/team approve ${/\bt\d+\b/.exec(text)[0]}`, /^Approved/);
  assert.match((await completed(run)).text, /Did report\./);

  const turns = turnsOf(run);
  const turnAt = (work) => turns.find((turn) => workOf(turn) === work);
  const redone = ["Bolt", "Cog"];
  assert.deepEqual(
    turns.map(workOf).sort(),
    ["needs", "market", "pick", ...VENDORS, ...redone, "report"].sort(),
  );
  assert.ok(turnAt("needs").prompt.includes(`Why 12 of ${ODD}?`), turnAt("needs").prompt);
  assert.match(turnAt("report").prompt, /Did Acme\..*Did Bolt\..*Did Cog\..*Three quotes in all\./s);
  assert.doesNotMatch(turnAt("report").prompt, /A warning|exit code/);

  const workspace = join(folder, "workspaces", "buying", "buyer");
  assert.deepEqual(JSON.parse(readFileSync(join(workspace, "seen.json"), "utf8")), {
    part: [ODD, ODD],
    others: ["false", "11", ["AA", 9]],
    quotes: VENDORS.map((vendor) => `Did ${vendor}.`),
    hasCustoms: false,
  });
  assert.ok(!existsSync(join(workspace, "ran")));
}

/** Comes back while two commands run, of which one is repeatable. Each ends at once if it is run again. */
export async function stallCommands() {
  const [calls, ends] = [new Journal("the commands' calls", String), []];
  const server = createServer((socket) => {
    socket.setEncoding("utf8").once("data", (name) => {
      if (calls.entries.includes(name)) socket.end();
      else ends.push(once(socket, "close"));
      calls.add(name);
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const run = runIn((await request("mailing", { port: server.address().port })).reply);
  await calls.waitFor(() => calls.entries.length === 2);
  assert.equal(foldersOfValues().length, 2);
  return { run, calls, ends, server, values: foldersOfValues() };
}

export async function assertAsksBeforeRepeating({ run, calls, ends, server, values }) {
  await Promise.all(ends);
  const { text } = await posted(new RegExp(`${run}.*The command was cut off`, "s"));
  await calls.waitFor((name) => name === "count", { since: 2 });
  await settled(run);
  assert.deepEqual(calls.entries.slice(2), ["count"]);

  await say(`/team answer ${/\bt\d+\b/.exec(text)[0]} again`, / runs again\.$/);
  await completed(run);
  server.close();
  assert.deepEqual(calls.entries.slice(2), ["count", "send"]);
  assert.deepEqual(
    foldersOfValues().filter((name) => values.includes(name)),
    [],
  );
}
