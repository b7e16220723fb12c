// Usage: node scripts/assemble.ts OUTPUT STAGED...
// Makes the npm packages from the dist/ folders of one or more platforms, in the new folder OUTPUT: one with each
// platform's binaries, and a main one with all else, which has npm choose among them.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import type project from "../package.json";
import { addonFile, commandFile, platformPackage, platformsIn } from "../ts-wrapper/src/native/platform.ts";
import { NOTICES_FILE, partNotices } from "./notices.ts";
import { main, readJson, writeJson } from "./project.ts";

interface Build {
  platform: string;
  folder: string;
}

const LIBC: Record<string, string[]> = { gnu: ["glibc"], musl: ["musl"] };
const manifestIn = (folder: string): typeof project => readJson(folder, "package.json") as typeof project;
const noticesIn = (folder: string): ReturnType<typeof partNotices> =>
  partNotices(readFileSync(join(folder, NOTICES_FILE), "utf8"));

/** Throws unless they belong together. */
function buildsIn(folders: string[]): Build[] {
  const builds: Build[] = [];
  for (const folder of folders) {
    const [platform, ...others] = platformsIn(readdirSync(folder));
    if (!platform || others.length > 0 || !existsSync(join(folder, "index.js")))
      throw new Error(`${folder} is not a build for one platform.`);
    if (builds.some((other) => other.platform === platform))
      throw new Error(`There are two builds for ${platform}.`);
    builds.push({ platform, folder });
  }
  if (new Set(folders.map((folder) => JSON.stringify(manifestIn(folder)))).size > 1)
    throw new Error("The builds are of different versions: their package.json files differ.");
  return builds;
}

function makePlatformPackage(output: string, { platform, folder }: Build): void {
  const name = platformPackage(platform);
  const root = join(output, name);
  for (const file of [addonFile(platform), commandFile(platform), "LICENSE"])
    cpSync(join(folder, file), join(root, file));
  // A workflow's artifacts lose their modes.
  chmodSync(join(root, commandFile(platform)), 0o755);
  writeFileSync(join(root, NOTICES_FILE), noticesIn(folder).binaries);
  const { version, license } = manifestIn(folder);
  const [os, cpu, abi = ""] = platform.split("-");
  const description = `The engine of openclaw-troupe for ${platform}. Install that package, which brings this one.`;
  writeJson(join(root, "package.json"), {
    name,
    version,
    description,
    license,
    os: [os],
    cpu: [cpu],
    libc: LIBC[abi],
  });
}

async function makeMainPackage(
  output: string,
  { platform, folder }: Build,
  platforms: string[],
): Promise<void> {
  const manifest = manifestIn(folder);
  const { name, version, openclaw } = manifest;
  const root = join(output, name);
  cpSync(folder, root, { recursive: true });
  for (const file of [addonFile(platform), commandFile(platform)]) rmSync(join(root, file));
  writeFileSync(join(root, NOTICES_FILE), noticesIn(folder).scripts);

  const outfile = join(root, "bin", "troupe");
  const entryPoints = [join(import.meta.dirname, "launcher.ts")];
  await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
  chmodSync(outfile, 0o755);

  const packages = platforms.map(platformPackage).sort();
  writeJson(join(root, "package.json"), {
    ...manifest,
    bin: { troupe: "bin/troupe" },
    optionalDependencies: Object.fromEntries(packages.map((one) => [one, version])),
    openclaw: { ...openclaw, install: { ...openclaw.install, requiredPlatformPackages: packages } },
  });
}

await main(async () => {
  const [output, ...folders] = process.argv.slice(2);
  const builds = buildsIn(folders);
  if (!output || !builds[0]) throw new Error("Usage: node scripts/assemble.ts OUTPUT STAGED...");
  if (existsSync(output)) throw new Error(`${output} exists. Name a new folder.`);
  const platforms = builds.map(({ platform }) => platform);
  for (const one of builds) makePlatformPackage(output, one);
  await makeMainPackage(output, builds[0], platforms);
  console.log(`Assembled ${output} for ${platforms.join(", ")}`);
});
