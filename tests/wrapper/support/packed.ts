// The package as its users get it: away from the checkout, where no `openclaw` can be found.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { readJson, ROOT } from "../../../scripts/project.ts";
import { addonFile, commandFile, currentPlatform } from "../../../ts-wrapper/src/native/platform.ts";
import { DIST } from "./staged.ts";

const CONSUMER = `
  import { Simulation, type RunStatus } from "openclaw-troupe/harness";

  const solo = { description: "Sweeps", coordination: "peer", members: { hand: { role: "Sweeps" } } };
  const simulation = new Simulation({ teams: { solo } });
  const run: string = simulation.start("solo", "Sweep");
  simulation.finish("solo/hand", "Swept.");
  const status: RunStatus = simulation.view({ of: "run", run }).status;
  // @ts-expect-error
  const misspelt: RunStatus = "DONE";
  // @ts-expect-error
  const misused = () => simulation.advance("soon");
  console.log(status);`;

export const run = promisify(execFile);

/** A folder that is removed after the test. */
export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "troupe-package-")));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function npm(cwd, args, env = {}) {
  const options = { cwd, env: { ...process.env, ...env } };
  return (await run("npm", [...args, "--no-audit", "--no-fund", "--loglevel=error"], options)).stdout;
}

/** A new npm project that depends on `spec` alone. */
export async function projectWith(t, spec, env) {
  const folder = scratch(t);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await npm(folder, ["install", spec], env);
  return folder;
}

/** A copy of what was staged. For another platform, the binaries are text that cannot run here. */
export function stagedFor(t, platform) {
  const folder = join(scratch(t), "dist");
  const here = currentPlatform();
  cpSync(DIST, folder, { recursive: true });
  if (platform === here) return folder;
  for (const file of [addonFile, commandFile]) {
    renameSync(join(folder, file(here)), join(folder, file(platform)));
    writeFileSync(join(folder, file(platform)), `for ${platform}`);
  }
  return folder;
}

export const script = (name, ...args) =>
  run(process.execPath, [join(ROOT, "scripts", name), ...args], { cwd: ROOT });

/** Gives the path of the folder's tarball. */
export async function packed(t, folder) {
  const cwd = scratch(t);
  return join(cwd, (await npm(cwd, ["pack", folder])).trim());
}

/** The npm packages for these platforms, as a registry would have them. */
export async function published(t, platforms) {
  const output = join(scratch(t), "packages");
  await script("assemble.ts", output, ...platforms.map((platform) => stagedFor(t, platform)));
  const release = async (name) => ({
    manifest: readJson(output, name, "package.json"),
    tarball: readFileSync(await packed(t, join(output, name))),
  });
  return Promise.all(readdirSync(output).map(release));
}

/** A strict TypeScript program in the project compiles against the harness, and runs a team on it. */
export async function usesTheHarness(cwd) {
  writeFileSync(join(cwd, "consumer.ts"), CONSUMER);
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--module", "nodenext"];
  await run(process.execPath, [...tsc, "consumer.ts"], { cwd }).catch(({ stdout }) => assert.fail(stdout));
  assert.equal((await run(process.execPath, ["consumer.ts"], { cwd })).stdout, "COMPLETED\n");
}
