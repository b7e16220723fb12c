// Troupe's tab in the Control UI.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { requestScope } from "./gateway/request-scope.ts";

const PATH = "/plugins/troupe/tab";
const READERS = ["operator.read", "operator.write", "operator.admin"];

export function registerTab(api: OpenClawPluginApi): void {
  api.session.controls.registerControlUiDescriptor({
    surface: "tab",
    id: "troupe",
    slug: "troupe",
    label: "Troupe",
    description: "Teams' runs, switches and hand-offs.",
    icon: "users",
    group: "control",
    path: PATH,
    requiredScopes: ["operator.read"],
  });
  api.registerHttpRoute({
    path: PATH,
    match: "prefix",
    auth: "gateway",
    // The host lets in any paired device. This has it say which scopes the caller really holds.
    gatewayRuntimeScopeSurface: "trusted-operator",
    async handler(request, response) {
      const scopes = (await requestScope())?.client?.connect.scopes ?? [];
      if (!scopes.some((scope) => READERS.includes(scope)))
        return void response.writeHead(403).end("Troupe's tab needs the scope operator.read.");
      const { serveTab } = await import("../tab/server.ts");
      await serveTab(request, response, { root: PATH, folder: new URL(".", import.meta.url) });
    },
  });
}
