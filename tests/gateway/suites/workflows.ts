// The recovery suite has the runs that go through a crash: a whole graph, and commands that are cut off.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { play, playRole, update } from "../support/script.ts";
import { CLERK } from "../support/workflow-teams.ts";
import { request } from "../support/workflows.ts";
import { callsOf, completed, ensureSetUp, start } from "../support/world.ts";

export function workflowsSuite() {
  describe("workflows", () => {
    before(ensureSetUp);

    test("a requester is shown the inputs, and told which one is missing", async () => {
      const { reply, tool } = await request("buying", { abroad: false });
      assert.match(JSON.stringify(tool), /buying.*part.*What to buy.*abroad.*Ship it abroad/);
      assert.ok("abroad" in tool.parameters.properties.inputs.properties);
      assert.match(reply, /^Refused.*\bpart\b/s);
    });

    test("output that breaks the schema is refused with its place, in a tool call or a reply", async () => {
      const outputs = [{ vendors: ["Acme", 7] }, { vendors: ["Acme", "Bolt"] }];
      play("forms", (turn) => outputs.map((output) => update(turn, "COMPLETED", { output }))[turn.step]);
      const [calls, replies] = [[], ['{"vendors": "Cog"}', '```json\n{"vendors": ["Cog", "Dent"]}\n```']];
      playRole(CLERK, (call) => ({ say: replies[calls.push(call) - 1] }));
      const run = await start("forms", "a list of vendors");

      assert.match((await completed(run)).text, /Cog\+Dent$/);
      assert.equal(callsOf(run).length, 2);
      assert.match(callsOf(run)[1].toolResults[0], /output\.vendors\[1\]: 7 is not of type \\"string\\"/);
      assert.equal(calls.length, 2);
      assert.match(calls[0].prompt, /"Acme",\s*"Bolt"/);
      assert.match(calls[1].prompt, /output\.vendors: "Cog" is not of type "array"/);
    });
  });
}
