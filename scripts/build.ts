// Builds dist/ and the tarball from a fresh clone, on any platform. It needs Node, Rust and a C compiler.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import project from "../package.json" with { type: "json" };
import { main, npm, pack, readJson, ROOT, runScript, TARBALL } from "./project.ts";

/** The build's packages are there, and no package has another version than the locked one. */
function hasBuildPackages(): boolean {
  type Package = { version?: string };
  const { packages } = readJson(ROOT, "package-lock.json") as { packages: Record<string, Package> };
  const installed = (path: string): string | undefined =>
    existsSync(join(ROOT, path, "package.json"))
      ? (readJson(ROOT, path, "package.json") as Package).version
      : undefined;
  return (
    Object.keys(project.devDependencies).every((name) => installed(`node_modules/${name}`)) &&
    Object.entries(packages).every(
      ([path, { version }]) => !version || (installed(path) ?? version) === version,
    )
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
  if (values["no-tarball"]) return;
  pack(join(ROOT, "dist"), ROOT);
  console.log(`Packed ${TARBALL}`);
});
