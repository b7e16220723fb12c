// The limits through the addon, under caps that only a blow-up would reach.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

test("the addon takes input at each limit, and refuses more with the cause and no change", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "troupe-limits-"));
  t.after(() => rmSync(folder, { recursive: true }));
  // Node reserves far more address space than it uses, so the cap is on data.
  const capped = 'ulimit -d 1572864; ulimit -t 60; exec "$0" "$@"';
  const script = join(import.meta.dirname, "support/capped-addon.ts");
  const { stdout } = await promisify(execFile)("sh", ["-c", capped, process.execPath, script, folder]);
  assert.equal(stdout, "Every limit held.\n");
});
