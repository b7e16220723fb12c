// An npm registry on loopback, with one version of each package that it is given.
import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Gateway } from "./gateway.ts";
import { sendJson, serve } from "./serve.ts";

export interface Release {
  manifest: { name: string; version: string };
  tarball: Buffer;
}

export async function serveRegistry(releases: Release[]): ReturnType<typeof serve> {
  const registry = await serve((request, response) => {
    const [name, file] = decodeURIComponent(request.url ?? "")
      .slice(1)
      .split("/-/");
    const release = releases.find(({ manifest }) => manifest.name === name);
    if (!release) sendJson(response, 404, { error: "Not found" });
    else if (file) response.end(release.tarball);
    else sendJson(response, 200, listing(release, registry.url));
    return Promise.resolve();
  });
  return registry;
}

/** While `work` runs, the sandbox's npm has these packages and no others. */
export async function withRegistry<T>(
  gateway: Gateway,
  releases: Release[],
  work: () => Promise<T>,
): Promise<T> {
  const registry = await serveRegistry(releases);
  const npmrc = join(gateway.dir, "home", ".npmrc");
  writeFileSync(npmrc, `registry=${registry.url}\nupdate-notifier=false\n`);
  try {
    return await work();
  } finally {
    rmSync(npmrc);
    await registry.close();
  }
}

function listing({ manifest, tarball }: Release, url: string): object {
  const { name, version } = manifest;
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const dist = { tarball: `${url}/${name}/-/package.tgz`, integrity };
  return { name, "dist-tags": { latest: version }, versions: { [version]: { ...manifest, dist } } };
}
