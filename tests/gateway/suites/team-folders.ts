import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, test } from "node:test";
import { finish, play, seat, toolNames } from "../support/script.ts";
import { callsOf, completed, ensureSetUp, gateway, start, withoutCost } from "../support/world.ts";

const skill = (name) => `---\nname: ${name}\ndescription: How to do ${name}\n---\nCarefully.\n`;
const members = [
  {
    type: "orchestrator",
    provider: "sandbox",
    model_id: "planner",
    system_prompt: "members/orchestrator.md",
  },
  {
    type: "baker",
    name: "Bo",
    provider: "sandbox",
    model_id: "back",
    tools: ["read", "bash"],
    skills: ["kneading"],
  },
];
const FILES = {
  "teams/bakery/TEAM.json": JSON.stringify({ description: "Bakes", members }),
  "teams/bakery/members/orchestrator.md": "Run the bakery.",
  "teams/bakery/members/Bo.md": "Bake the bread.",
  "skills/kneading/SKILL.md": skill("kneading"),
  "skills/plumbing/SKILL.md": skill("plumbing"),
};

/** Before the gateway boots, so that its one setup covers this team too. */
export function writeTeamFolder() {
  for (const [name, text] of Object.entries(FILES)) {
    const path = join(gateway.stateDir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

export function teamFolderSuite() {
  describe("a team in a folder", () => {
    before(ensureSetUp);

    test("finishes a run, each member with its own prompt, model, tools and skills", async () => {
      const plan = {
        call: "team_task",
        args: { action: "create", description: "Bake", required_skills: "baker" },
      };
      const wrapUp = { call: "team_run", args: { action: "complete", result: "A loaf." } };
      play("bakery", (turn) => {
        if (turn.member === "Bo") return finish(turn, "Baked.");
        return [turn.prompt.includes("Plan the work.") ? plan : wrapUp][turn.step];
      });
      const run = await start("bakery", "bread");
      assert.equal(withoutCost((await completed(run)).text), `bakery ${run} is complete.\n\nA loaf.`);

      const [lead, baker] = ["orchestrator", "Bo"].map((name) =>
        callsOf(run).find((call) => seat(call).member === name),
      );
      const hostTools = (call) =>
        toolNames(call)
          .filter((name) => !/^(team|tool)_/.test(name))
          .sort();
      assert.match(lead.system, /Run the bakery\./);
      assert.match(baker.system, /Bake the bread\./);
      assert.deepEqual([lead.model, baker.model], ["planner", "back"]);
      assert.deepEqual([hostTools(lead), hostTools(baker)], [[], ["exec", "read"]]);
      assert.match(baker.system, /How to do kneading/);
      assert.doesNotMatch(baker.system, /plumbing/);
      assert.doesNotMatch(gateway.log.join("\n"), /Troupe config: .*TEAM\.json/);
    });
  });
}
