// Builds dist/ and the tarball from a fresh clone, on any platform. It needs Node, Rust and a C compiler.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import project from "../package.json" with { type: "json" };
import { main, npm, pack, ROOT, runScript } from "./project.ts";

type Packages = Record<string, { version?: string }>;

function packagesIn(lock: string): Packages {
  const path = join(ROOT, lock);
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as { packages: Packages }).packages : {};
}

function hasBuildPackages(): boolean {
  const locked = packagesIn("package-lock.json");
  const installed = packagesIn("node_modules/.package-lock.json");
  return (
    Object.keys(project.devDependencies).every((name) => `node_modules/${name}` in installed) &&
    Object.entries(installed).every(([path, { version }]) => locked[path]?.version === version)
  );
}

await main(() => {
  const { values } = parseArgs({ options: { "no-tarball": { type: "boolean" } } });
  runScript("compile.ts");
  if (!hasBuildPackages()) {
    console.log("Installing the npm packages that the build needs");
    // Under `npm install --global`, that flag is inherited.
    npm("ci --include=dev --ignore-scripts --global=false --no-audit --no-fund", { cwd: ROOT });
  }
  runScript("stage.ts");
  if (!values["no-tarball"]) pack(join(ROOT, "dist"));
});
