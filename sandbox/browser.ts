// Headless Chromium with a throw-away profile, kept to loopback.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { PATIENCE_MS } from "./journal.ts";

export interface Browser {
  page: Page;
  close: () => Promise<void>;
}

const NAMES = ["chromium", "chromium-browser", "chromium-headless-shell"];
/** Where scripts/test unpacks it. */
const FALLBACK = join(import.meta.dirname, "..", ".tools", "chromium", "bin");

function findChromium(): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), FALLBACK];
  const found = folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).find(existsSync);
  if (!found) throw new Error("There is no chromium on PATH. Install it, or let scripts/test fetch it");
  return found;
}

export async function startBrowser(): Promise<Browser> {
  const home = mkdtempSync(join(tmpdir(), "troupe-browser-"));
  const remove = (): void => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  process.on("exit", remove);
  // Playwright itself turns off first-run pages, sync, updates and background requests.
  const context = await chromium.launchPersistentContext(join(home, "profile"), {
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      // A desktop Chromium withholds third-party cookies, and the headless one would not.
      "--test-third-party-cookie-phaseout",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
    env: { PATH: process.env.PATH, HOME: home },
    viewport: { width: 1440, height: 900 },
    locale: "en-GB",
    reducedMotion: "reduce",
    timeout: PATIENCE_MS,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  return {
    page: context.pages()[0] ?? (await context.newPage()),
    async close() {
      await context.close();
      process.off("exit", remove);
      remove();
    },
  };
}
