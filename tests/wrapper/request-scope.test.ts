import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { registerHooks } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { requestScope } from "../../ts-wrapper/src/host/gateway/request-scope.ts";

const DEPRECATED = "openclaw/plugin-sdk/plugin-runtime";

test("the host's scope is still found once its deprecated module is gone", async () => {
  const dist = join(dirname(fileURLToPath(import.meta.resolve(DEPRECATED))), "..");
  const modules = await Promise.all(
    globSync(join(dist, "gateway-request-scope-*.mjs")).map((file) => import(file)),
  );
  const within = modules
    .flatMap(Object.values)
    .find(({ name }) => name === "withPluginRuntimeGatewayRequestScope");
  registerHooks({
    resolve: (name, context, next) => next(name === DEPRECATED ? "openclaw/gone" : name, context),
  });
  await assert.rejects(import(DEPRECATED));

  const scope = { client: { connect: { scopes: ["operator.read"] } } };
  assert.equal(await within(scope, requestScope), scope);
  assert.equal(await requestScope(), undefined);
});
