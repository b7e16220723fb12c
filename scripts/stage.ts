// Fills dist/, or the folder given as the argument, from Cargo's release build, or with
// TROUPE_PROFILE=debug from its debug build. The host copies a plugin's whole folder at each load and runs no
// install script, so it holds all that is needed and nothing else.
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import project from "../package.json" with { type: "json" };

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

await build({
  entryPoints: ["ts-wrapper/src/host/plugin.ts"],
  outfile: join(folder, "index.js"),
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["openclaw/*"],
});
console.log(`Built ${join(folder, "/")}`);
