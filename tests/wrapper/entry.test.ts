// Every `openclaw troupe` command waits for all that the plugin's entry imports.
import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import { test } from "node:test";
import { build } from "esbuild";
import { ROOT } from "../../scripts/project.ts";
import { messagingFault } from "../../ts-wrapper/src/host/hooks/on-demand.ts";

const ENTRY = "ts-wrapper/src/host/plugin.ts";
const LIGHT = ["cli-argv", "diagnostic-runtime", "error-runtime", "routing"];

test("the entry loads only the host's light modules", async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [ENTRY],
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    metafile: true,
    write: false,
  });
  const loaded = new Set([ENTRY]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) {
      if (kind === "import-statement") loaded.add(path);
    }
  }
  assert.deepEqual(
    [...loaded].filter((path) => path.startsWith("openclaw")).sort(),
    LIGHT.map((name) => `openclaw/plugin-sdk/${name}`),
  );
});

test("messaging that will not load on this host is a fault with its cause, and no crash", async (t) => {
  const hooks = registerHooks({
    resolve: (name, context, next) =>
      name.startsWith("openclaw/")
        ? { url: "data:text/javascript,", shortCircuit: true }
        : next(name, context),
  });
  t.after(() => hooks.deregister());
  assert.match(await messagingFault(), /^Troupe cannot read or post in chats.*does not provide an export/);
});
