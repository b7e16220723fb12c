// What the tab's suites share: runs to look at, and a browser on the Control UI.
import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { startBrowser } from "../../../sandbox/browser.ts";
import { gateway } from "./rooms.ts";

export const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b> </script>`;
export const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 844 };

export const bearer = () => ({ authorization: `Bearer ${gateway.token}` });

/** Calls `team_run` as the requester, with no turn of its own. */
export async function teamRun(args) {
  const body = JSON.stringify({ tool: "team_run", args, sessionKey: "agent:main:tab" });
  const headers = { ...bearer(), "content-type": "application/json" };
  const { result } = await (
    await fetch(`${gateway.url}/tools/invoke`, { method: "POST", headers, body })
  ).json();
  const reply = JSON.parse(result.content[0].text);
  assert.equal(reply.error, undefined);
  return reply;
}

export const start = async (team, goal, tasks) =>
  (await teamRun({ action: "start", team, goal, tasks })).run_id;
export const cancel = (run_id) => teamRun({ action: "cancel", run_id, reason: "Seen enough." });

/** A first task, a wide fan-out from it, and a long chain after that. */
export function manyTasks(count, first) {
  const names = Array.from({ length: count }, (_, index) => `${index}`);
  const half = count / 2;
  const needsOf = (index) =>
    index < half ? ["0"] : index === half ? names.slice(1, half) : [`${index - 1}`];
  return names.map((name, index) =>
    index === 0
      ? { name, description: first }
      : { name, description: `Step ${name}`, depends_on: needsOf(index) },
  );
}

export let page;
export const region = (name) => page.getByRole("region", { name });
export const button = (name, within = page) => within.getByRole("button", { name, exact: true });
export const goTo = (name) =>
  page.getByRole("navigation", { name: "Troupe" }).getByRole("link", { name }).click();

export async function openRun(run) {
  await goTo("Runs");
  await region("Runs").getByRole("link", { name: run }).click();
  await region("Tasks").waitFor();
}

/** Opens the tab for the enclosing suite, whose tests fail if the tab's script throws or breaks the page's policy. */
export function useBrowser() {
  let browser;
  const faults = [];
  const isOurs = (text) => /troupe|data:text/.test(text);
  before(async () => {
    browser = await startBrowser();
    ({ page } = browser);
    page.on("pageerror", ({ stack }) => isOurs(stack) && faults.push(stack.slice(0, 500)));
    page.on("console", (message) => {
      if (/Content Security Policy|Trusted/.test(message.text()) && isOurs(message.location().url))
        faults.push(message.text());
    });
    await page.goto(`${gateway.url}/troupe#token=${gateway.token}`);
  });
  after(() => browser?.close());
  afterEach(() => assert.deepEqual(faults.splice(0), []));
}

/** Reaches an element with the Tab key alone. */
export async function tabTo(target) {
  await target.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element.matches(":focus"))) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`The Tab key does not reach ${target}`);
}

export async function press(target) {
  await tabTo(target);
  await page.keyboard.press("Enter");
}

/** Opens an action's form, and sends it. */
export async function act(within, opener, label, text) {
  await button(opener, within).click();
  if (text) await page.keyboard.insertText(text);
  await button(label, within).click();
}
