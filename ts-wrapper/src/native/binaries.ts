// Finds the addon and the `troupe` command for this platform: in a build's own folder, or in the package that npm
// installed for the platform.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { addonFile, commandFile, currentPlatform, platformPackage, platformsIn } from "./platform.ts";

export const HOW_TO_BUILD =
  "To build it, install Rust 1.89 or newer (https://rustup.rs) and a C compiler, run `node scripts/build.ts` " +
  "in a clone of Troupe's source, and then `openclaw plugins install ./dist --force`.";

/** `root` is the folder of Troupe's package. If there are none, what it throws says how to get them. */
export function findBinaries(root: string): { addon: string; command: string } {
  const platform = currentPlatform();
  const folder = existsSync(join(root, addonFile(platform))) ? root : installedFor(platform, root);
  return { addon: join(folder, addonFile(platform)), command: join(folder, commandFile(platform)) };
}

function installedFor(platform: string, root: string): string {
  const manifest = join(root, "package.json");
  const { optionalDependencies = {} } = JSON.parse(readFileSync(manifest, "utf8")) as {
    optionalDependencies?: object;
  };
  const name = platformPackage(platform);
  if (!(name in optionalDependencies)) {
    const published = Object.keys(optionalDependencies).map((one) => one.replace(platformPackage(""), ""));
    const others = [...platformsIn(readdirSync(root)), ...published].join(", ");
    const only = others && `, only for ${others}`;
    throw new Error(`This copy of Troupe has no native addon for ${platform}${only}. ${HOW_TO_BUILD}`);
  }
  try {
    return dirname(createRequire(manifest).resolve(`${name}/package.json`));
  } catch (cause) {
    throw new Error(
      `Troupe's native addon is in the package ${name}, which is not installed. That happens when npm is told ` +
        "to omit optional packages, or when the files come from another kind of machine. Install Troupe again " +
        "here, with `openclaw plugins install openclaw-troupe --force` or `npm install --include=optional`.",
      { cause },
    );
  }
}
