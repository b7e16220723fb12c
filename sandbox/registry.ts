// Installs one of OpenClaw's own plugins with no network. The host withholds what a channel needs from a
// plugin installed by path, so the pinned copy in node_modules is served as an npm mirror would serve it.
import { execFile } from "node:child_process";
import { readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import type { Gateway } from "./gateway.ts";
import { withRegistry, type Release } from "./npm-registry.ts";

/** Types and source maps are half of the files, and the host copies each file whenever it loads the plugin. */
const NEVER_LOADED = ["*.ts", "*.mts", "*.cts", "*.map", ".bin"];

/** `name` must be a dev dependency that bundles its own dependencies. */
export async function installPinned(gateway: Gateway, name: string): Promise<void> {
  const folder = realpathSync(join(import.meta.dirname, "..", "node_modules", name));
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Release["manifest"];
  await withRegistry(gateway, [{ manifest, tarball: await pack(folder, gateway.dir) }], async () => {
    // The host would load an enabled plugin just to learn its kind, which is most of an install's cost.
    setEnabled(gateway, folder, false);
    await gateway.install(`npm:${name}@${manifest.version}`);
    setEnabled(gateway, folder, true);
  });
}

function setEnabled(gateway: Gateway, folder: string, enabled: boolean): void {
  const { id } = JSON.parse(readFileSync(join(folder, "openclaw.plugin.json"), "utf8")) as { id: string };
  gateway.editConfig((config) => {
    config.plugins = { ...config.plugins, entries: { ...config.plugins?.entries, [id]: { enabled } } };
  });
}

async function pack(folder: string, cwd: string): Promise<Buffer> {
  // A package's tarball has everything under this name.
  const link = join(cwd, "package");
  symlinkSync(folder, link);
  const args = ["-chf", "-", ...NEVER_LOADED.map((pattern) => `--exclude=${pattern}`), "package"];
  try {
    const { stdout } = await promisify(execFile)("tar", args, {
      cwd,
      encoding: "buffer",
      maxBuffer: Infinity,
    });
    return gzipSync(stdout, { level: 0 });
  } finally {
    rmSync(link);
  }
}
