// The read-only tab, for a host whose custom plugin UI is off.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DATA_PATH, PAGE_PATH } from "../../../ts-wrapper/src/tab/paths.ts";
import { block } from "../support/echo.ts";
import { gateway } from "../support/rooms.ts";
import { SLOW } from "../support/slow.ts";
import { bearer, button, cancel, MARKUP, page, start } from "../support/tab.ts";

const frame = () => page.frameLocator("iframe[title=Troupe]");
const live = () => frame().getByRole("status").getByText("Live").waitFor();

export function framedTests() {
  test("shows a run without third-party cookies, in the host's theme, with whole commands to copy", async (t) => {
    await live();
    block(t, { goal: "Dust the shelves" });
    const run = await start("errands", `Dust the shelves ${MARKUP}`);
    const asked = page.waitForRequest((request) => request.url().includes(`${DATA_PATH}/view`));
    await frame().getByRole("link", { name: run }).click();
    assert.equal((await (await asked).allHeaders()).cookie, undefined);
    assert.equal(await frame().getByRole("heading", { level: 1 }).innerText(), `Dust the shelves ${MARKUP}`);

    await button("Tell", frame()).click();
    await frame().getByLabel("Your message").fill("Mind the vase");
    assert.deepEqual(await frame().locator(".copyable code").allInnerTexts(), [
      `/team tell ${run} Mind the vase`,
      `openclaw troupe team tell ${run} 'Mind the vase'`,
    ]);
    await button("Copy for use in a chat", frame()).click();
    await frame().getByRole("alert").getByText("Copied.").waitFor();
    assert.equal(await button("Tell the team", frame()).count(), 0);

    await page.emulateMedia({ colorScheme: "dark" });
    await frame().locator("html[style*='color-scheme: dark']").waitFor();
    await cancel(run);
    await frame().getByRole("region", { name: "Why it ended" }).getByText("Seen enough.").waitFor();
    await page.evaluate(() => history.back());
    await frame().getByRole("link", { name: run }).getByText("Canceled").waitFor();
  });

  test("gives nothing to a stranger, takes no write, and is shown only inside the Control UI", async () => {
    const statusOf = async (path, init) => (await fetch(gateway.url + path, init)).status;
    assert.equal(await statusOf(PAGE_PATH), 401);
    assert.equal(await statusOf(`${PAGE_PATH}/renew`), 401);
    assert.equal(await statusOf(`${DATA_PATH}/view?query={"of":"runs"}`), 403);
    assert.equal(await statusOf(PAGE_PATH, { method: "POST", headers: bearer() }), 405);
    // Nothing would renew the host's cookie for a page on its own.
    await page.goto(gateway.url + PAGE_PATH);
    await live();
    assert.equal(page.url(), `${gateway.url}/troupe`);
  });

  test("renews its ticket, and stays as it is", SLOW, async () => {
    await live();
    await frame().getByLabel("Search goals and tasks").focus();
    const renewal = await page.waitForResponse((response) => response.url().includes(`${PAGE_PATH}/renew`));
    assert.equal(renewal.status(), 204);
    await page.keyboard.type("no such goal");
    await frame().getByText("No run matches").waitFor();
  });
}
