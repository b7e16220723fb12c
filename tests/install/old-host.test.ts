// A host that is too old to load Troupe must not install it.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { test } from "node:test";
import { Gateway } from "../../sandbox/gateway.ts";
import { TOO_OLD_HOST } from "../../sandbox/hosts.ts";
import { withRegistry } from "../../sandbox/npm-registry.ts";
import { currentPlatform } from "../../ts-wrapper/src/native/platform.ts";
import { packed, published } from "../wrapper/support/packed.ts";
import { DIST } from "../wrapper/support/staged.ts";

test("an old OpenClaw refuses the package and the tarball, and names the release that they need", async (t) => {
  const gateway = await Gateway.create({ model: { url: "http://127.0.0.1/unused" }, host: TOO_OLD_HOST });
  t.after(() => gateway.dispose());
  // The sandbox's config is for today's host, and this one runs no gateway.
  gateway.editConfig((config) => Object.keys(config).forEach((key) => delete config[key]));
  await withRegistry(gateway, await published(t, [currentPlatform()]), async () => {
    for (const source of ["openclaw-troupe", await packed(t, DIST)]) {
      const { code, stdout, stderr } = await gateway.cli("plugins", "install", source);
      assert.match(stdout + stderr, /requires (OpenClaw|plugin API) >=2026\.9\.5/);
      assert.notEqual(code, 0);
    }
  });
  assert.equal(gateway.readConfig().plugins?.entries?.troupe, undefined);
  assert.deepEqual(globSync("**/troupe.*.node", { cwd: gateway.stateDir }), []);
});
