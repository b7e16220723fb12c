// Usage: node scripts/stage.ts [--for PLATFORM] [FOLDER]
// Fills dist/, or FOLDER, from Cargo's release build, or with TROUPE_PROFILE=debug from its debug build. The host
// copies a plugin's whole folder at each load and runs no install script, so it holds all that is needed and
// nothing else.
import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, type Plugin } from "esbuild";
import plugin from "../openclaw.plugin.json" with { type: "json" };
import project from "../package.json" with { type: "json" };
import { addonFile, commandFile, currentPlatform } from "../ts-wrapper/src/native/platform.ts";
import { SCRIPT } from "../ts-wrapper/src/tab/paths.ts";
import { crossBuild } from "./cross-builds.ts";
import { notices, NOTICES_FILE } from "./notices.ts";
import { COMPILED, main, ROOT, writeJson } from "./project.ts";
import { stageHarness } from "./stage-harness.ts";
import { stageTab } from "./stage-tab.ts";

const DIST = join(ROOT, "dist");
const LIBRARIES: Record<string, string> = { darwin: "libtroupe_napi.dylib", win32: "troupe_napi.dll" };

/** A mistyped argument must not cost anyone their files. */
function empty(folder: string): void {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const isOurs = folder === DIST || files.length === 0 || files.some((file) => /^troupe.*\.node$/.test(file));
  if (!isOurs) throw new Error(`${folder} holds other files. Name a new or empty folder.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "bin"), { recursive: true });
}

function stageBinaries(folder: string, platform: string, compiled: string): void {
  const [system = ""] = platform.split("-");
  const launcher = system === "win32" ? "troupe-launcher.exe" : "troupe-launcher";
  copyFileSync(join(compiled, LIBRARIES[system] ?? "libtroupe_napi.so"), join(folder, addonFile(platform)));
  copyFileSync(join(compiled, launcher), join(folder, commandFile(platform)));
}

function stageManifests(folder: string): void {
  const { name, version, description, license, type, engines, openclaw } = project;
  const exports = JSON.parse(JSON.stringify(project.exports).replaceAll("./dist/", "./")) as unknown;
  const manifest = { name, version, description, license, type, engines, exports, openclaw };
  writeJson(join(folder, "package.json"), manifest);
  writeJson(join(folder, "openclaw.plugin.json"), { ...plugin, controlUi: { entry: SCRIPT } });
  for (const file of ["LICENSE", "README.md"]) copyFileSync(file, join(folder, file));
}

/** Parts of libraries that Troupe never reaches and that no bundler can drop, with what stands in for each. */
const UNUSED: [path: RegExp, contents: string][] = [
  // Zod's messages in every language. Its English ones come another way.
  [/zod.v4.locales.index\.js$/, "export {}"],
  // An MCP server uses it only to check the forms that it asks a person to fill in.
  [/validation.ajv-provider\.js$/, "export class AjvJsonSchemaValidator {}"],
];
const withoutUnused: Plugin = {
  name: "without-unused",
  setup: (bundler) => {
    for (const [filter, contents] of UNUSED) bundler.onLoad({ filter }, () => ({ contents }));
  },
};

/** Gives the files that it bundled. */
async function stagePlugin(folder: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: { index: "ts-wrapper/src/host/plugin.ts" },
    outdir: folder,
    bundle: true,
    // What the wrapper imports on demand stays out of the file that the host loads again and again.
    splitting: true,
    minify: true,
    // So that a stack trace can be read.
    keepNames: true,
    plugins: [withoutUnused],
    lineLimit: 200,
    metafile: true,
    format: "esm",
    platform: "node",
    external: ["openclaw/*"],
  });
  return Object.keys(metafile.inputs);
}

await main(async () => {
  const { values, positionals } = parseArgs({ options: { for: { type: "string" } }, allowPositionals: true });
  const folder = resolve(positionals[0] ?? DIST);
  const cross = values.for === undefined ? undefined : crossBuild(values.for);
  if (!existsSync("openclaw.plugin.json")) throw new Error("Run this in the repository's root.");
  empty(folder);
  stageBinaries(folder, values.for ?? currentPlatform(), cross?.compiled ?? COMPILED);
  stageManifests(folder);
  const bundled = [
    ...(await stagePlugin(folder)),
    ...(await stageHarness(folder)),
    ...(await stageTab(folder)),
  ];
  if (existsSync("skills")) cpSync("skills", join(folder, "skills"), { recursive: true });
  writeFileSync(join(folder, NOTICES_FILE), notices(bundled, cross?.target));
  console.log(`Built ${folder}`);
});
