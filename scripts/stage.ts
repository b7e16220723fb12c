// Fills dist/, or the folder given as the argument, from Cargo's release build, or with
// TROUPE_PROFILE=debug from its debug build. The host copies a plugin's whole folder at each load and runs no
// install script, so it holds all that is needed and nothing else.
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import project from "../package.json" with { type: "json" };
import { stageTab } from "./stage-tab.ts";

const folder = process.argv[2] ?? "dist";
const built = join(process.env.CARGO_TARGET_DIR || "target", process.env.TROUPE_PROFILE || "release");
const addon = process.platform === "darwin" ? "libtroupe_napi.dylib" : "libtroupe_napi.so";

// The folder is emptied first, so a mistyped argument must not cost anyone their files.
const isOurs =
  folder === "dist" ||
  !existsSync(folder) ||
  readdirSync(folder).length === 0 ||
  existsSync(join(folder, "troupe.node"));
if (!isOurs) {
  console.error(`${folder} holds other files. Name a new or empty folder.`);
  process.exit(1);
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(join(folder, "bin"), { recursive: true });
copyFileSync(join(built, addon), join(folder, "troupe.node"));
copyFileSync(join(built, "troupe"), join(folder, "bin", "troupe"));
for (const file of ["openclaw.plugin.json", "LICENSE"]) copyFileSync(file, join(folder, file));

const { name, version, description, license, type, engines } = project;
const manifest = {
  name,
  version,
  description,
  license,
  type,
  engines,
  openclaw: { extensions: ["./index.js"] },
};
writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);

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
await stageTab(folder);
if (existsSync("skills")) cpSync("skills", join(folder, "skills"), { recursive: true });
writeFileSync(join(folder, "BUNDLED-LICENSES"), licensesOf(Object.keys(metafile.inputs)));
console.log(`Built ${join(folder, "/")}`);

/** The npm packages in the bundle ask that their licences go with it. */
function licensesOf(sources: string[]): string {
  const packages = new Set(sources.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].sort().map((root) => {
    const name = root.replace(/^.*node_modules\//, "");
    const file = readdirSync(root).find((file) => /^licen[cs]e/i.test(file));
    if (!file) throw new Error(`${name} is bundled, but has no licence file.`);
    return `# ${name}\n\n${readFileSync(join(root, file), "utf8").trim()}\n`;
  });
  return notices.join("\n");
}
