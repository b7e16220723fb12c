// How the tab marks a patch's lines.
import assert from "node:assert/strict";
import { test } from "node:test";
import { newRepository, writeFiles } from "./support/repository.ts";
import { stretchesOf } from "../../ts-wrapper/src/tab/page/patch.ts";

test("lines that look like a file's heading are still added or removed", () => {
  const { path, git } = newRepository({ "a.sql": "keep\n-- a/old\n", "b.bin": "\0a", "c.txt": "one\n" });
  writeFiles(path, { "a.sql": "keep\n++ b/new\ndiff x\r-y\n", "b.bin": "\0b", "c.txt": "\u202etwo" });
  const patch = git("diff");
  const stretches = stretchesOf(patch);
  const of = (wanted) => stretches.filter(({ kind }) => kind === wanted).map(({ text }) => text);
  assert.deepEqual(of("removed"), ["--- a/old\n", "-one\n"]);
  assert.deepEqual(of("added"), ["+++ b/new\n+diff x\r-y\n", "+\ufffdtwo\n"]);
  assert.equal(of("hunk").length, 2);
  assert.equal(stretches.map(({ text }) => text).join(""), patch.replace("\u202e", "\ufffd"));
});
