// Installs one of OpenClaw's own plugins with no network. The host withholds what a channel needs from a
// plugin installed by path, so the pinned copy in node_modules is served as an npm mirror would serve it.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import type { Gateway } from "./gateway.ts";
import { sendJson, serve } from "./serve.ts";

/** Types and source maps are half of the files, and the host copies each file whenever it loads the plugin. */
const NEVER_LOADED = ["*.ts", "*.mts", "*.cts", "*.map", ".bin"];

/** `name` must be a dev dependency that bundles its own dependencies. */
export async function installPinned(gateway: Gateway, name: string): Promise<void> {
  const folder = realpathSync(join(import.meta.dirname, "..", "node_modules", name));
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as { version: string };
  const { version } = manifest;
  const tarball = await pack(folder, gateway.dir);
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;

  const registry = await serve((request, response) => {
    const path = decodeURIComponent(request.url ?? "");
    const release = { ...manifest, dist: { tarball: `${registry.url}/package.tgz`, integrity } };
    const listing = { name, "dist-tags": { latest: version }, versions: { [version]: release } };
    if (path === "/package.tgz") response.end(tarball);
    else if (path === `/${name}`) sendJson(response, 200, listing);
    else sendJson(response, 404, { error: "Not found" });
    return Promise.resolve();
  });
  const npmrc = join(gateway.dir, "home", ".npmrc");
  writeFileSync(npmrc, `registry=${registry.url}\nupdate-notifier=false\n`);
  try {
    // The host would load an enabled plugin just to learn its kind, which is most of an install's cost.
    setEnabled(gateway, folder, false);
    await gateway.install(`npm:${name}@${version}`);
    setEnabled(gateway, folder, true);
  } finally {
    rmSync(npmrc);
    await registry.close();
  }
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
