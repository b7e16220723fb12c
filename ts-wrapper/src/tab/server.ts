// Serves the read-only page for the host's sandboxed frame, and its data.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Query } from "../native/generated.ts";
import { onNews } from "../service/changes.ts";
import { ask } from "../service/service.ts";
import { DATA_PATH, PAGE_PATH, SCRIPT } from "./paths.ts";
import { issueTicket, isValid, renewTicket } from "./tickets.ts";

/** Until the Control UI sends its own colours. */
const STYLE = `:root {
  color-scheme: light dark;
  --surface: light-dark(#f8f8f7, #0f1116);
  --card: light-dark(#fff, #171a21);
  --text: light-dark(#33363d, #d3d5db);
  --text-strong: light-dark(#16181d, #f4f5f7);
  --muted: light-dark(#666b76, #969ba7);
  --border: light-dark(#e4e4e2, #272b35);
  --border-strong: light-dark(#c9cac8, #3d424f);
  --font-body: system-ui, sans-serif;
}
body { margin: 8px min(20px, 3vw) 20px; background: var(--surface) }`;

export interface Site {
  /** The plugin's folder. */
  folder: URL;
  /** The tab's address in the Control UI. */
  home: string;
}

/** For callers whom the host has let in. */
export async function servePage(
  request: IncomingMessage,
  response: ServerResponse,
  { folder, home }: Site,
): Promise<void> {
  const asked = read(request, response, PAGE_PATH);
  if (!asked) return;
  // The host's cookie lasts five minutes, and only the Control UI renews it. On its own, the page would go offline.
  if (request.headers["sec-fetch-dest"] === "document")
    return void response.writeHead(303, { location: home }).end();
  if (asked.route === "") return sendPage(response, folder);
  if (asked.route !== "/renew") return sendNotFound(response);
  renewTicket(asked.params.get("ticket") ?? "");
  response.writeHead(204).end();
}

/** For anyone who has a ticket. Only the page holds one, and no other site can read or frame the page. */
export async function serveData(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const asked = read(request, response, DATA_PATH);
  if (!asked) return;
  const { route, params } = asked;
  // The sandbox's origin. The page has to see a refusal too, to know that it needs a new ticket.
  response.setHeader("access-control-allow-origin", "null");
  response.setHeader("access-control-allow-credentials", "true");
  if (!isValid(params.get("ticket") ?? ""))
    return send(response, 403, { error: "Only Troupe's own page may read this. Open the tab again." });
  if (route === "/view") return sendView(response, params.get("query"));
  if (route !== "/news") return sendNotFound(response);
  response.once(
    "close",
    onNews(parseInt(params.get("after") ?? ""), (news) => send(response, 200, news)),
  );
}

/** Undefined if it has refused the request. */
function read(
  request: IncomingMessage,
  response: ServerResponse,
  root: string,
): { route: string; params: URLSearchParams } | undefined {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
  response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
  if (request.method === "GET" || request.method === "HEAD")
    return { route: pathname.slice(root.length).replace(/\/$/, ""), params: searchParams };
  send(response.setHeader("allow", "GET, HEAD"), 405, { error: "This address is read-only." });
}

/** One document, since a sandboxed page cannot count on loading anything more. */
async function sendPage(response: ServerResponse, folder: URL): Promise<void> {
  // Written out, the Markdown parser's patterns for HTML could end the script's element.
  const source = `data:text/javascript;base64,${await readFile(new URL(SCRIPT, folder), "base64")}`;
  const nonce = randomBytes(18).toString("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  response.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy.join("; "),
  }).end(`<!doctype html>
<html lang="en" data-troupe-ticket="${issueTicket()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Troupe</title>
<style nonce="${nonce}">${STYLE}</style>
<body>
<noscript>This tab needs scripts. Set gateway.controlUi.embedSandbox to "scripts".</noscript>
<script type="module" nonce="${nonce}" src="${source}"></script>
</html>`);
}

async function sendView(response: ServerResponse, text: string | null): Promise<void> {
  let query: Query;
  try {
    query = JSON.parse(text ?? "") as Query;
  } catch {
    return send(response, 400, { error: "The query is not JSON." });
  }
  send(response, 200, await ask({ type: "view", query }));
}

function sendNotFound(response: ServerResponse): void {
  send(response, 404, { error: "Troupe's tab has no such address." });
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
