// Troupe's tab in the Control UI. Where the host allows a plugin's own UI, control-ui/ takes the frame's place.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Query } from "../native/generated.ts";
import { onNews } from "../service/changes.ts";
import { ask } from "../service/service.ts";
import { DATA_PATH, PAGE_PATH } from "../tab/paths.ts";
import { liveConfig } from "./gateway/config.ts";
import { requestScope } from "./gateway/request-scope.ts";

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
    path: PAGE_PATH,
    requiredScopes: ["operator.read"],
  });
  registerReads(api);
  registerFrame(api);
}

/** The native page acts through `troupe.team`, as the command line does. */
function registerReads(api: OpenClawPluginApi): void {
  const forReaders = { scope: "operator.read" } as const;
  api.registerGatewayMethod(
    "troupe.view",
    async ({ params, respond }) => respond(true, await ask({ type: "view", query: params.query as Query })),
    forReaders,
  );
  api.registerGatewayMethod(
    "troupe.news",
    ({ params, respond }) => void onNews(params.after, (news) => respond(true, news)),
    forReaders,
  );
}

function registerFrame(api: OpenClawPluginApi): void {
  api.registerHttpRoute({
    path: PAGE_PATH,
    match: "prefix",
    auth: "gateway",
    // The host lets in any paired device. This has it say which scopes the caller really holds.
    gatewayRuntimeScopeSurface: "trusted-operator",
    async handler(request, response) {
      const scopes = (await requestScope())?.client?.connect.scopes ?? [];
      if (!scopes.some((scope) => READERS.includes(scope)))
        return void response.writeHead(403).end("Troupe's tab needs the scope operator.read.");
      const { servePage } = await import("../tab/server.ts");
      await servePage(request, response, { folder: new URL(".", import.meta.url), home: homeOf(api) });
    },
  });
  api.registerHttpRoute({
    path: DATA_PATH,
    match: "prefix",
    auth: "plugin",
    handler: async (request, response) => (await import("../tab/server.ts")).serveData(request, response),
  });
}

function homeOf(api: OpenClawPluginApi): string {
  const base = liveConfig(api).gateway?.controlUi?.basePath ?? "";
  return `/${[...base.trim().split("/"), "troupe"].filter(Boolean).join("/")}`;
}
