// Team folders are resolved against lists of what comes with the host, which must follow its version.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const host = "node_modules/openclaw";
const listed = (name) =>
  readFileSync(`core/src/teams/config/folders/${name}.txt`, "utf8").trim().split(/\s+/);

test("the list of skills is the host's", () => {
  const skills = readdirSync(`${host}/skills`).filter((name) =>
    existsSync(`${host}/skills/${name}/SKILL.md`),
  );
  assert.deepEqual(listed("host_skills"), skills.sort());
});

test("the list of tools has all that the host's groups name", () => {
  const page = readFileSync(`${host}/docs/gateway/config-tools/tool-policy.md`, "utf8");
  const rows = page.split("\n").filter((line) => line.startsWith("| `group:") && !line.includes("plugin"));
  const named = rows.flatMap((row) =>
    [...row.replace(/\(.*?\)/g, "").matchAll(/`(\w+)`/g)].map(([, tool]) => tool),
  );
  assert.ok(named.length > 40);
  assert.deepEqual(
    named.filter((tool) => !listed("host_tools").includes(tool)),
    [],
  );
});
