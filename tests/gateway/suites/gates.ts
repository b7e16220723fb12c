import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { play, update } from "../support/script.ts";
import { callsOf, completed, ensureSetUp, folder, posted } from "../support/world.ts";
import { say, start, timesEnded, turnsOf } from "../support/world.ts";

export function gatesSuite() {
  describe("gates", () => {
    before(ensureSetUp);

    test("work needs its file, then a passing verify command, then a person's approval", async () => {
      play("gated", (turn) => {
        const write = (content) => ({ call: "write", args: { path: "report.txt", content } });
        const deliverables = [{ type: "file", path: "report.txt" }];
        const handIn = update(turn, "COMPLETED", { result: "See the report.", deliverables });
        const isRevision = turn.prompt.includes("needs a revision");
        return (isRevision ? [write("final"), handIn] : [handIn, write("draft"), handIn])[turn.step];
      });
      const run = await start("gated", "a report");
      const request = await posted(new RegExp(`${run}: .*needs your approval`));
      const file = join(folder, "workspaces", "gated", "hand", "report.txt");

      assert.match(callsOf(run)[1].toolResults[0], /report\.txt.*does not exist/);
      assert.match(turnsOf(run)[1].prompt, /report\.txt is still a draft\n\(exit code 3\)/);
      assert.ok(request.text.includes(file), request.text);
      assert.equal(readFileSync(file, "utf8"), "final");
      assert.equal(timesEnded(run), 0);

      await say("/team approve", /^Approved/);
      assert.match((await completed(run)).text, /See the report\./);
      assert.equal(turnsOf(run).length, 2);
    });
  });
}
