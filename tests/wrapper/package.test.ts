// The tarball, and the scripts with which the release workflow makes one for several platforms.
import assert from "node:assert/strict";
import {
  appendFileSync,
  chmodSync,
  globSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mergeNotices } from "../../scripts/notices.ts";
import { ROOT, TARBALL } from "../../scripts/project.ts";
import { addonFile, currentPlatform } from "../../ts-wrapper/src/native/platform.ts";
import { npm, projectWith, run, scratch, stagedFor, usesTheHarness } from "./support/packed.ts";
import { DIST } from "./support/staged.ts";

const HERE = currentPlatform();
const script = (name, ...args) =>
  run(process.execPath, [join(ROOT, "scripts", name), ...args], { cwd: ROOT });
const filesIn = (cwd) => readdirSync(cwd, { recursive: true }).sort();
const text = (...path) => readFileSync(join(...path), "utf8");

async function packed(t, folder) {
  const cwd = scratch(t);
  return join(cwd, (await npm(cwd, ["pack", folder])).trim());
}

test("the tarball, installed in a new project", async (t) => {
  const project = await projectWith(t, process.env.TROUPE_DIST ? await packed(t, DIST) : TARBALL);
  const installed = join(project, "node_modules", "openclaw-troupe");

  await t.test("holds all that was staged, and brings no other package", () => {
    assert.deepEqual(filesIn(installed), filesIn(DIST));
    assert.deepEqual(globSync("*", { cwd: join(project, "node_modules") }), ["openclaw-troupe"]);
  });

  await t.test("has an addon and a command that work", () => script("smoke.ts", installed, HERE));

  await t.test("exports the harness, with its types", () => usesTheHarness(project));

  await t.test("has the MIT licence, and the notices of what is bundled or linked", () => {
    assert.equal(JSON.parse(text(installed, "package.json")).license, "MIT");
    assert.equal(text(installed, "LICENSE"), text(ROOT, "LICENSE"));
    const notices = text(installed, "BUNDLED-LICENSES");
    const has = (name) => new RegExp(`^# ${name} .*\\n\\n[^=]*(Copyright|Permission)`, "m").test(notices);
    const shipped = ["@modelcontextprotocol/sdk", "zod", "serde", "rusqlite", "clap", "napi", "The Rust"];
    shipped.push("preact", "markdown-it", "@dagrejs/dagre", "@dagrejs/graphlib");
    assert.deepEqual(shipped.filter(has), shipped);
    assert.deepEqual(["serde_derive", "syn", "cc", "tempfile", "troupe-core"].filter(has), []);
    assert.match(notices, /WHATWG/, "a crate with two licences that both apply");
  });
});

test("builds for two platforms become one package that works here", async (t) => {
  const [windows, own] = [stagedFor(t, "win32-x64-msvc"), stagedFor(t, HERE)];
  const notices = join(windows, "BUNDLED-LICENSES");
  writeFileSync(notices, mergeNotices([text(notices), "# windows-only 1.0.0\r\n"]));
  chmodSync(join(own, "bin", "troupe"), 0o644);
  const output = join(scratch(t), "assembled");
  await script("assemble.ts", output, windows, own);

  await script("smoke.ts", output, HERE);
  assert.equal(text(output, "bin/win32-x64-msvc/troupe.exe"), "for win32-x64-msvc");
  assert.equal(text(output, addonFile("win32-x64-msvc")), "for win32-x64-msvc");
  assert.equal(text(output, "BUNDLED-LICENSES"), text(notices));
  const troupe = join(output, "bin", "troupe");
  await assert.rejects(run(troupe, ["check", "missing.json"]), { code: 1, stderr: /missing\.json/ });
  rmSync(join(output, "bin", HERE), { recursive: true });
  await assert.rejects(run(troupe), { code: 1, stderr: /no command for .* To build it/ });

  await t.test("but not builds that do not belong together", async () => {
    const refuses = (stderr, ...args) => assert.rejects(script("assemble.ts", ...args), { stderr });
    const next = join(scratch(t), "next");
    await refuses(/exists/, output, own);
    await refuses(/two builds/, next, own, own);
    await refuses(/not a build for one platform/, next, output);
    appendFileSync(join(windows, "package.json"), " ");
    await refuses(/different versions/, next, own, windows);
  });
});

test("staging leaves a folder of other files alone", async (t) => {
  const folder = scratch(t);
  writeFileSync(join(folder, "thesis.txt"), "");
  await assert.rejects(script("stage.ts", folder), { stderr: /holds other files/ });
  assert.deepEqual(filesIn(folder), ["thesis.txt"]);
});
