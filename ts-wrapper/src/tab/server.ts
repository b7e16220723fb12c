// Serves the tab's page and its data, to callers whom the host has already let in.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { onNextChange, revision } from "../service/changes.ts";
import type { Query } from "../native/generated.ts";
import { ask } from "../service/service.ts";
import { processWide } from "../base/shared.ts";

export interface Site {
  /** The page's path. */
  root: string;
  /** Where `tab.js` and `tab.css` are. */
  folder: URL;
}

/**
 * The page runs in a sandbox, so its origin is "null", which any other site can have too, and the browser
 * sends the host's cookie for all of them. So data also takes this key. Only the page holds it, and no other
 * site can read or frame the page.
 */
const KEY = processWide("tab-key", () => randomBytes(24).toString("hex"));

export async function serveTab(
  request: IncomingMessage,
  response: ServerResponse,
  site: Site,
): Promise<void> {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
  const route = pathname.slice(site.root.length).replace(/\/$/, "");
  response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
  if (request.method !== "GET" && request.method !== "HEAD")
    return send(response.setHeader("allow", "GET, HEAD"), 405, { error: "Troupe's tab is read-only." });
  if (route === "") return sendPage(response, site.folder);
  if (!isKey(searchParams.get("key")))
    return send(response, 403, { error: "Only Troupe's own page may read this. Open the tab again." });

  response.setHeader("access-control-allow-origin", "null");
  response.setHeader("access-control-allow-credentials", "true");
  if (route === "/view") return sendView(response, searchParams.get("query"));
  if (route === "/changes") return sendNextChange(response, searchParams.get("after"));
  send(response, 404, { error: "Troupe's tab has no such address." });
}

function isKey(given: string | null): boolean {
  const bytes = Buffer.from(given ?? "");
  return bytes.length === KEY.length && timingSafeEqual(bytes, Buffer.from(KEY));
}

/** One document, since a sandboxed page cannot count on loading anything more. */
async function sendPage(response: ServerResponse, folder: URL): Promise<void> {
  const read = (name: string): Promise<string> => readFile(new URL(name, folder), "utf8");
  const [script, style] = await Promise.all([read("tab.js"), read("tab.css")]);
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
<html lang="en" data-key="${KEY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Troupe</title>
<style nonce="${nonce}">${style}</style>
<noscript><p class="empty">This tab needs scripts. Set gateway.controlUi.embedSandbox to "scripts".</p></noscript>
<div id="app"></div>
<script type="module" nonce="${nonce}">${script}</script>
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

/** Returns before it answers: a handler that is still at work would hold up the host's reloads and its exit. */
function sendNextChange(response: ServerResponse, seen: string | null): void {
  const answer = (): void => send(response, 200, { revision: revision(), now: Date.now() });
  if (seen === String(revision())) response.once("close", onNextChange(answer));
  else answer();
}

function send(response: ServerResponse, status: number, body: object): void {
  // The host ends a waiting response itself when its caller loses access.
  if (response.headersSent) return;
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
