// The loader, bundled into copies of the package, each time in a process of its own.
import assert from "node:assert/strict";
import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { addonFile, currentPlatform } from "../../ts-wrapper/src/native/platform.ts";
import { run, stagedFor } from "./support/packed.ts";

const HERE = currentPlatform();
const HOW_TO_BUILD =
  /To build it, install Rust .* run `node scripts\/build\.ts` .* `openclaw plugins install/;

/** `prelude` can make the process look like another machine's. */
async function load(folder, prelude = "") {
  const entryPoints = [join(import.meta.dirname, "../../ts-wrapper/src/native/loader.ts")];
  await build({ entryPoints, outdir: folder, bundle: true, format: "esm", platform: "node" });
  const program = `
    const { commandPath, loadAddon } = await import("./loader.js");
    ${prelude};
    try {
      console.log(JSON.stringify({ open: typeof loadAddon().open, command: commandPath() }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", program], { cwd: folder });
  return JSON.parse(stdout);
}

const machine = (platform, arch, maps) => `
  Object.defineProperties(process, { platform: { value: "${platform}" }, arch: { value: "${arch}" } });
  const fs = (await import("node:fs")).default;
  const [read, maps] = [fs.readFileSync, () => ${maps}];
  fs.readFileSync = (path, ...rest) => (String(path).startsWith("/proc/") ? maps() : read(path, ...rest));
  (await import("node:module")).syncBuiltinESMExports()`;

test("it takes the addon and the command from its own folder", async (t) => {
  const folder = stagedFor(t, HERE);
  assert.deepEqual(await load(folder), { open: "function", command: join(folder, "bin", "troupe") });
});

test("on another platform it names both, and says how to build", async (t) => {
  const folder = stagedFor(t, "plan9-mips");
  const noProc = (header) => `process.report.getReport = () => ({ header: ${JSON.stringify(header)} });
    ${machine("linux", "x64", "{ throw new Error('ENOENT'); }")}`;
  for (const [platform, prelude] of [
    ["linux-x64-gnu", machine("linux", "x64", '"7f-80 r-xp /usr/lib/ld-linux-x86-64.so.2"')],
    ["linux-arm64-musl", machine("linux", "arm64", '"7f-80 r-xp /lib/ld-musl-aarch64.so.1"')],
    ["linux-x64-gnu", noProc({ glibcVersionRuntime: "2.36" })],
    ["linux-x64-musl", noProc({})],
    ["darwin-arm64", machine("darwin", "arm64", '""')],
    ["win32-x64-msvc", machine("win32", "x64", '""')],
  ]) {
    const { error } = await load(folder, prelude);
    assert.ok(error.includes(`no native addon for ${platform}, only for plan9-mips.`), error);
    assert.match(error, HOW_TO_BUILD);
  }
});

test("an addon that is damaged or gone is an error that says how to build, and no crash", async (t) => {
  const folder = stagedFor(t, HERE);
  const addon = join(folder, addonFile(HERE));
  for (const [damage, expected] of [
    [() => truncateSync(addon, 1_000_000), /troupe\.\S+\.node will not load: \S/],
    [() => writeFileSync(addon, "Not a library. ".repeat(20)), /troupe\.\S+\.node will not load: \S/],
    [() => truncateSync(addon), /troupe\.\S+\.node will not load: \S/],
    [() => rmSync(addon), /no native addon for \S+\. To/],
  ]) {
    damage();
    const { error } = await load(folder);
    assert.match(error, expected);
    assert.match(error, HOW_TO_BUILD);
  }
});
