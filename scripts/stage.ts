// Fills dist/, or the folder given as the argument, from Cargo's release build, or with
// TROUPE_PROFILE=debug from its debug build. The host copies a plugin's whole folder at each load and runs no
// install script, so it holds all that is needed and nothing else.
import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import plugin from "../openclaw.plugin.json" with { type: "json" };
import project from "../package.json" with { type: "json" };
import { addonFile, commandFile, currentPlatform } from "../ts-wrapper/src/native/platform.ts";
import { SCRIPT } from "../ts-wrapper/src/tab/paths.ts";
import { notices, NOTICES_FILE } from "./notices.ts";
import { COMPILED, main, ROOT } from "./project.ts";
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

function stageBinaries(folder: string): void {
  const platform = currentPlatform();
  const library = LIBRARIES[process.platform] ?? "libtroupe_napi.so";
  const command = commandFile(platform);
  copyFileSync(join(COMPILED, library), join(folder, addonFile(platform)));
  copyFileSync(join(COMPILED, basename(command)), join(folder, command));
}

function stageManifests(folder: string): void {
  const { name, version, description, license, type, engines, openclaw } = project;
  const exports = JSON.parse(JSON.stringify(project.exports).replaceAll("./dist/", "./")) as unknown;
  const manifest = { name, version, description, license, type, engines, exports, openclaw };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const staged = { ...plugin, controlUi: { entry: SCRIPT } };
  writeFileSync(join(folder, "openclaw.plugin.json"), `${JSON.stringify(staged, null, 2)}\n`);
  for (const file of ["LICENSE", "README.md"]) copyFileSync(file, join(folder, file));
}

/** Gives the files that it bundled. */
async function stagePlugin(folder: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: { index: "ts-wrapper/src/host/plugin.ts" },
    outdir: folder,
    bundle: true,
    // What the wrapper imports on demand stays out of the file that the host loads again and again.
    splitting: true,
    metafile: true,
    format: "esm",
    platform: "node",
    external: ["openclaw/*"],
  });
  return Object.keys(metafile.inputs);
}

await main(async () => {
  const folder = resolve(process.argv[2] ?? DIST);
  if (!existsSync("openclaw.plugin.json")) throw new Error("Run this in the repository's root.");
  empty(folder);
  stageBinaries(folder);
  stageManifests(folder);
  const bundled = [
    ...(await stagePlugin(folder)),
    ...(await stageHarness(folder)),
    ...(await stageTab(folder)),
  ];
  if (existsSync("skills")) cpSync("skills", join(folder, "skills"), { recursive: true });
  writeFileSync(join(folder, NOTICES_FILE), notices(bundled));
  console.log(`Built ${folder}`);
});
