// Fills dist/ from Cargo's output folder, given as the argument. The host copies a plugin's whole folder
// at each load and runs no install script, so dist/ holds all that is needed and nothing else.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import project from "../package.json" with { type: "json" };

const built = process.argv[2] ?? "target/release";
const addon = process.platform === "darwin" ? "libtroupe_napi.dylib" : "libtroupe_napi.so";

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/bin", { recursive: true });
copyFileSync(join(built, addon), "dist/troupe.node");
copyFileSync(join(built, "troupe"), "dist/bin/troupe");
for (const file of ["openclaw.plugin.json", "LICENSE"]) copyFileSync(file, join("dist", file));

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
writeFileSync("dist/package.json", `${JSON.stringify(manifest, null, 2)}\n`);

await build({
  entryPoints: ["ts-wrapper/src/host/plugin.ts"],
  outfile: "dist/index.js",
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["openclaw/*"],
});
console.log("Built dist/");
