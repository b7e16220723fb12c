// The tarball for one platform, and the npm packages for several.
import assert from "node:assert/strict";
import {
  chmodSync,
  cpSync,
  globSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serveRegistry } from "../../sandbox/npm-registry.ts";
import { readJson, ROOT, TARBALL, writeJson } from "../../scripts/project.ts";
import { currentPlatform, platformPackage } from "../../ts-wrapper/src/native/platform.ts";
import {
  packed,
  projectWith,
  published,
  run,
  scratch,
  script,
  stagedFor,
  usesTheHarness,
} from "./support/packed.ts";
import { DIST } from "./support/staged.ts";

const HERE = currentPlatform();
const OTHERS = ["darwin-arm64", "linux-x64-gnu", "linux-x64-musl", "win32-x64-msvc"].filter(
  (one) => one !== HERE,
);
/** The target is 15 MB, which x86-64 misses. This keeps it from growing further. */
const MOST_BYTES = 16_100_000;
const filesIn = (cwd) => readdirSync(cwd, { recursive: true }).sort();
const text = (...path) => readFileSync(join(...path), "utf8");
const packagesIn = (project) => globSync("*", { cwd: join(project, "node_modules") }).sort();

function expectSmall(folder) {
  const bytes = filesIn(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
  assert.ok(bytes <= MOST_BYTES, `An install has ${bytes} bytes.`);
}

/** Gives a function that makes a new project with Troupe from a registry. */
async function registryOf(t, platforms) {
  const registry = await serveRegistry(await published(t, platforms));
  t.after(() => registry.close());
  const own = { npm_config_registry: registry.url, npm_config_cache: scratch(t) };
  return (env) => projectWith(t, "openclaw-troupe", { ...own, ...env });
}

test("the tarball, installed in a new project", async (t) => {
  const project = await projectWith(t, process.env.TROUPE_DIST ? await packed(t, DIST) : TARBALL);
  const installed = join(project, "node_modules", "openclaw-troupe");

  await t.test("holds all that was staged, and brings no other package", () => {
    assert.deepEqual(filesIn(installed), filesIn(DIST));
    assert.deepEqual(packagesIn(project), ["openclaw-troupe"]);
  });

  await t.test("stays small", () => expectSmall(installed));

  await t.test("has an addon and a command that work", () => script("smoke.ts", installed, HERE));

  await t.test("exports the harness, with its types", () => usesTheHarness(project));

  await t.test("has the MIT licence, and the notices of what is bundled or linked", () => {
    assert.equal(JSON.parse(text(installed, "package.json")).license, "MIT");
    assert.equal(text(installed, "LICENSE"), text(ROOT, "LICENSE"));
    const notices = text(installed, "BUNDLED-LICENSES");
    const has = (name) => new RegExp(`^# ${name} [^=]*(Copyright|Permission)`, "m").test(notices);
    const shipped = ["@modelcontextprotocol/sdk", "zod", "serde", "rusqlite", "clap", "napi", "The Rust"];
    shipped.push("preact", "markdown-it", "@dagrejs/dagre", "@dagrejs/graphlib");
    assert.deepEqual(shipped.filter(has), shipped);
    assert.deepEqual(["serde_derive", "syn", "cc", "tempfile", "troupe-core"].filter(has), []);
    assert.match(notices, /WHATWG/, "a crate with two licences that both apply");
  });
});

test("the packages, installed from a registry", async (t) => {
  const install = await registryOf(t, [...OTHERS, HERE]);
  const project = await install();
  const [main, own] = ["openclaw-troupe", platformPackage(HERE)].map((name) =>
    join(project, "node_modules", name),
  );

  await t.test("are the main one and this platform's, and stay small", () => {
    assert.deepEqual(packagesIn(project), ["openclaw-troupe", platformPackage(HERE)]);
    expectSmall(join(project, "node_modules"));
  });

  await t.test("have the host check that the platform's package came", () => {
    const { requiredPlatformPackages } = readJson(main, "package.json").openclaw.install;
    assert.deepEqual(requiredPlatformPackages, [...OTHERS, HERE].map(platformPackage).sort());
  });

  await t.test("have an addon and a command that work", async () => {
    await script("smoke.ts", own, HERE);
    const troupe = join(project, "node_modules/.bin/troupe");
    await assert.rejects(run(troupe, ["check", "missing.json"]), { code: 1, stderr: /missing\.json/ });
  });

  await t.test("export the harness, with its types", () => usesTheHarness(project));

  await t.test("each have the notices of what is in them", () => {
    const titles = (folder) => text(folder, "BUNDLED-LICENSES").match(/^# \S+ (\(npm|\S+ \(crate).*/gm);
    assert.deepEqual([...titles(main), ...titles(own)].sort(), titles(DIST).sort());
    assert.ok(titles(main).includes("# preact (npm)"));
    assert.ok(titles(own).some((title) => title.startsWith("# rusqlite ")));
  });

  await t.test("say what to do if npm left this platform's package out", async () => {
    const troupe = join(await install({ npm_config_omit: "optional" }), "node_modules/.bin/troupe");
    const stderr = new RegExp(`${platformPackage(HERE)}, which is not installed.*--include=optional`);
    await assert.rejects(run(troupe), { code: 1, stderr });
  });
});

test("on a platform that has no package, the message says how to build", async (t) => {
  const project = await (await registryOf(t, OTHERS))();
  const stderr = new RegExp(`no native addon for ${HERE}, only for ${OTHERS.join(", ")}\\. To build it`);
  await assert.rejects(run(join(project, "node_modules/.bin/troupe")), { code: 1, stderr });
});

test("assembling restores the command's mode, and refuses builds that do not belong together", async (t) => {
  const [other, own] = [stagedFor(t, OTHERS[0]), stagedFor(t, HERE)];
  const [output, next] = [join(scratch(t), "packages"), join(scratch(t), "next")];
  chmodSync(join(own, "bin", "troupe"), 0o644);
  await script("assemble.ts", output, own);
  await script("smoke.ts", join(output, platformPackage(HERE)), HERE);

  const refuses = (stderr, ...args) => assert.rejects(script("assemble.ts", ...args), { stderr });
  await refuses(/exists/, output, own);
  await refuses(/two builds/, next, own, own);
  for (const name of readdirSync(output))
    await refuses(/not a build for one platform/, next, join(output, name));
  writeJson(join(other, "package.json"), { ...readJson(other, "package.json"), version: "9.9.9" });
  await refuses(/different versions/, next, own, other);
});

test("the command works through a link and with no Node, and a copy says why it does not", async (t) => {
  const [command, link, copy] = [
    join(DIST, "bin/troupe"),
    join(scratch(t), "link"),
    join(scratch(t), "bin/copy"),
  ];
  symlinkSync(command, link);
  const { stdout } = await run(link, ["--version"], { env: {} });
  assert.equal(stdout, `troupe ${readJson(ROOT, "package.json").version}\n`);
  cpSync(command, copy);
  await assert.rejects(run(copy, ["--version"]), { code: 1, stderr: /link to it and do not copy it/ });
});

test("staging leaves a folder of other files alone", async (t) => {
  const folder = scratch(t);
  writeFileSync(join(folder, "thesis.txt"), "");
  await assert.rejects(script("stage.ts", folder), { stderr: /holds other files/ });
  assert.deepEqual(filesIn(folder), ["thesis.txt"]);
});
