// Usage: node scripts/assemble.ts OUTPUT STAGED...
// Joins the dist/ folders of several platforms into one package, in the new folder OUTPUT.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { addonFile, commandFile, platformsIn } from "../ts-wrapper/src/native/platform.ts";
import { mergeNotices, NOTICES_FILE } from "./notices.ts";
import { main } from "./project.ts";

const text = (folder: string, file: string): string => readFileSync(join(folder, file), "utf8");

/** Each folder by its platform. Throws unless they belong together. */
function byPlatform(folders: string[]): Map<string, string> {
  const builds = new Map<string, string>();
  for (const folder of folders) {
    const [platform, ...others] = platformsIn(readdirSync(folder));
    if (!platform || others.length > 0) throw new Error(`${folder} is not a build for one platform.`);
    if (builds.has(platform)) throw new Error(`There are two builds for ${platform}.`);
    builds.set(platform, folder);
  }
  if (new Set(folders.map((folder) => text(folder, "package.json"))).size > 1)
    throw new Error("The builds are of different versions: their package.json files differ.");
  return builds;
}

function addPlatform(output: string, platform: string, folder: string): void {
  const command = join(output, commandFile(platform, { shared: true }));
  cpSync(join(folder, addonFile(platform)), join(output, addonFile(platform)));
  cpSync(join(folder, commandFile(platform)), command);
  // A workflow's artifacts lose their modes.
  chmodSync(command, 0o755);
}

async function addLauncher(output: string): Promise<void> {
  const outfile = join(output, "bin", "troupe");
  const entryPoints = [join(import.meta.dirname, "launcher.ts")];
  await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
  chmodSync(outfile, 0o755);
}

await main(async () => {
  const [output, ...folders] = process.argv.slice(2);
  if (!output || !folders[0]) throw new Error("Usage: node scripts/assemble.ts OUTPUT STAGED...");
  if (existsSync(output)) throw new Error(`${output} exists. Name a new folder.`);
  const builds = byPlatform(folders);
  cpSync(folders[0], output, { recursive: true });
  rmSync(join(output, "bin"), { recursive: true });
  for (const [platform, folder] of builds) addPlatform(output, platform, folder);
  await addLauncher(output);
  writeFileSync(
    join(output, NOTICES_FILE),
    mergeNotices(folders.map((folder) => text(folder, NOTICES_FILE))),
  );
  console.log(`Assembled ${output} for ${[...builds.keys()].join(", ")}`);
});
