// The formats with a JSON value on each line: `troupe simulate`, and broadcast.jsonl.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import "../../wrapper/support/staged.ts";
import { Config, Engine } from "../../../ts-wrapper/src/native/addon.ts";
import { troupeFolder } from "../../../ts-wrapper/src/base/util.ts";
import { shapeOf } from "../facts.ts";
import { setUpHost } from "../receipt.ts";

/** A tool's arguments and replies are facts of the tools, and the views are of the protocol. */
export function simulate({ steps }) {
  return steps.flatMap(({ line, reply, effects }) => {
    const [kind] = Object.keys(line);
    return [
      ...shapeOf("args" in line ? { ...line, args: null } : line, `${kind} ←`),
      ...(line.tool || line.view ? [] : shapeOf(reply, `${kind} →`)),
      ...effects.flatMap((effect) => [...shapeOf(effect, `effect ${effect.type} →`)]),
    ];
  });
}

export async function broadcast({ stateDir }, scratch) {
  const folders = [troupeFolder(stateDir), await afterLostNotice(join(scratch, "unreachable"))];
  const lines = folders.flatMap((folder) =>
    readFileSync(join(folder, "broadcast.jsonl"), "utf8").trimEnd().split("\n"),
  );
  return lines.flatMap((line) => {
    const { data, ...entry } = JSON.parse(line);
    return [
      `line.id = ${entry.id.replace(/\d+$/, "N")}`,
      `line.agent = ${entry.agent.replace(/^[^_].*/, "a member")}`,
      ...shapeOf(entry, "line"),
      ...shapeOf(data, `${entry.type} data`),
    ];
  });
}

/** A simulation delivers every notice. */
async function afterLostNotice(folder) {
  const engine = await Engine.open(folder, new Config(setUpHost(folder).config, folder));
  const args = { action: "start", team: "dev", goal: "A goal", tasks: ["A task"] };
  const lose = async () => {
    const { error } = await engine.call({ type: "tool", origin: { agent: "main" }, tool: "team_run", args });
    assert.ifError(error);
    const { id } = (await engine.poll()).find(({ kind }) => kind === "progress");
    await engine.call({ type: "notice_ended", id, error: "HTTP 400", outcome: "abandoned" });
  };
  await lose().finally(() => engine.close());
  return folder;
}
