// Builds the npm packages, and leaves their tarballs in release/. It publishes nothing.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import project from "../package.json" with { type: "json" };
import { platformsIn } from "../ts-wrapper/src/native/platform.ts";
import { CROSS_PLATFORMS, crossBuild, crossCompile } from "./cross-builds.ts";
import { main, npm, pack, readJson, ROOT, runScript } from "./project.ts";

const USAGE = `Usage: scripts/release [--only PLATFORM]... [--add FOLDER]...
  --only  Builds this platform, and not all of ${CROSS_PLATFORMS.join(", ")}.
  --add   Also packs a dist/ that scripts/build made on another machine, such as Windows.`;
const RELEASE = join(ROOT, "release");

function buildFor(platform: string): string {
  const folder = join(RELEASE, "builds", platform);
  crossCompile(platform);
  runScript("stage.ts", `--for=${platform}`, folder);
  return folder;
}

await main(() => {
  const list = { type: "string", multiple: true } as const;
  const { values } = parseArgs({ options: { only: list, add: list, help: { type: "boolean" } } });
  if (values.help) return console.log(USAGE);
  const platforms = values.only ?? CROSS_PLATFORMS;
  const added = (values.add ?? []).map((folder) => resolve(folder));
  // The builds are long, so a mistake is found before them.
  platforms.forEach(crossBuild);
  for (const folder of added) {
    if (!existsSync(join(folder, "package.json"))) throw new Error(`${folder} is not a build.\n${USAGE}`);
    if (folder.startsWith(RELEASE + sep))
      throw new Error(`Move ${folder} out of release/, which is emptied.`);
    const { version } = readJson(folder, "package.json") as typeof project;
    if (version !== project.version) throw new Error(`${folder} is of ${version}, not ${project.version}.`);
    const twice = platformsIn(readdirSync(folder)).find((platform) => platforms.includes(platform));
    if (twice)
      throw new Error(`${folder} is for ${twice}, which is built here too. Name the others with --only.`);
  }

  rmSync(RELEASE, { recursive: true, force: true });
  mkdirSync(RELEASE);
  const packages = join(RELEASE, "packages");
  runScript("assemble.ts", packages, ...platforms.map(buildFor), ...added);
  for (const name of readdirSync(packages)) {
    pack(join(packages, name), RELEASE);
    npm("publish --dry-run", { cwd: join(packages, name) });
  }
  const tarballs = readdirSync(RELEASE).filter((file) => file.endsWith(".tgz"));
  console.log(`Packed in ${RELEASE}:\n${tarballs.join("\n")}`);
});
