// The tab, in headless Chromium and inside the real Control UI, on the rooms' gateway.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { startBrowser } from "../../../sandbox/browser.ts";
import { block, steer } from "../support/echo.ts";
import { handed, send, watch } from "../support/handoffs.ts";
import { editConfig, gateway } from "../support/rooms.ts";
import { seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { inTopic, switchOff, switchTo, telegramChat } from "../support/switching.ts";

const PATH = "/plugins/troupe/tab";
const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b> &amp; </script>`;

const BUYING = {
  inputs: { part: { description: "What to buy" }, vendors: { default: [] }, risky: { default: false } },
  template: {
    stages: [
      {
        name: "quote",
        role: "hand",
        for_each: "inputs.vendors",
        max_failures: 1,
        instructions: "Price {{ item }} for {{ inputs.part }}",
      },
      { name: "customs", role: "hand", depends_on: [], when: "inputs.risky" },
      { name: "file", run: ["true"], depends_on: ["quote", "customs"] },
    ],
  },
};

const bearer = () => ({ authorization: `Bearer ${gateway.token}` });

/** Calls `team_run` as the requester, with no turn of its own. */
async function teamRun(args) {
  const body = JSON.stringify({ tool: "team_run", args, sessionKey: "agent:main:tab" });
  const headers = { ...bearer(), "content-type": "application/json" };
  const { result } = await (
    await fetch(`${gateway.url}/tools/invoke`, { method: "POST", headers, body })
  ).json();
  const reply = JSON.parse(result.content[0].text);
  assert.equal(reply.error, undefined);
  return reply;
}

const start = async (goal, tasks) =>
  (await teamRun({ action: "start", team: "errands", goal, tasks })).run_id;
const cancel = (run_id) => teamRun({ action: "cancel", run_id, reason: "Seen enough." });

/** A first task, a wide fan-out from it, and a long chain after that. */
function manyTasks(count, first) {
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

export function tabSuite() {
  describe("the tab", () => {
    let browser, page, tab;
    const faults = [];
    const requests = [];
    const region = (name) => tab.getByRole("region", { name });
    const box = (text) => tab.locator(".task", { hasText: text });
    const goTo = (name) => tab.getByRole("link", { name, exact: true }).click();

    async function openRun(run) {
      await goTo("Runs");
      await goTo(run);
      await tab.locator(".task").first().waitFor();
    }

    before(async () => {
      browser = await startBrowser();
      ({ page } = browser);
      page.on("pageerror", ({ stack }) => stack.includes(PATH) && faults.push(stack));
      page.on(
        "console",
        (message) =>
          /Content Security Policy|Trusted/.test(message.text()) &&
          message.location().url.includes(PATH) &&
          faults.push(message.text()),
      );
      page.on("request", (request) => request.url().includes(`${PATH}/`) && requests.push(request.url()));
      await page.goto(`${gateway.url}/troupe#token=${gateway.token}`);
      tab = page.frameLocator("iframe[title=Troupe]");
      await tab.getByRole("status").getByText("Live").waitFor();
    });
    after(() => browser?.close());
    afterEach(() => assert.deepEqual(faults.splice(0), []));

    test("is in the sidebar, and gives nothing to a stranger and takes no write", async () => {
      await page.getByRole("link", { name: "Troupe" }).waitFor();
      const data = requests.find((url) => url.includes("/view?"));
      for (const url of [gateway.url + PATH, ...requests]) assert.equal((await fetch(url)).status, 401, url);

      const cookies = await page.context().cookies();
      const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
      assert.equal((await fetch(data, { headers: { cookie } })).status, 200);
      assert.equal((await fetch(data.replace(/key=\w+/, ""), { headers: { cookie } })).status, 403);
      assert.equal((await fetch(data, { method: "POST", headers: { cookie } })).status, 401);
      assert.equal((await fetch(data, { method: "POST", headers: bearer() })).status, 405);
    });

    test("follows the Control UI's theme", async () => {
      for (const mode of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme: mode });
        await tab.locator(`html[data-mode=${mode}]`).waitFor();
        const colours = await region("Runs").evaluate((card) => {
          const { color, backgroundColor } = getComputedStyle(card);
          return { color, backgroundColor, token: document.documentElement.style.getPropertyValue("--card") };
        });
        const isBright = (colour) => Number(/\d+/.exec(colour)) > 128;
        assert.deepEqual([colours.color, colours.backgroundColor].map(isBright), [
          mode === "dark",
          mode === "light",
        ]);
        const own = await page.evaluate(() =>
          getComputedStyle(document.documentElement).getPropertyValue("--card"),
        );
        assert.equal(colours.token, own);
      }
    });

    test("draws 200 tasks apart, and keeps the reader's place as the run moves on", async (t) => {
      const release = block(t, { prompt: /Survey the shelves/ });
      const run = await start(`Count the stock ${MARKUP}`, manyTasks(200, `Survey the shelves ${MARKUP}`));
      await openRun(run);
      const boxes = await tab
        .locator(".task")
        .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
      const pane = await tab.locator("#graph").evaluate((graph) => graph.getBoundingClientRect().toJSON());
      assert.equal(boxes.length, 200);
      for (const one of boxes) {
        const touches = (other) =>
          one.left <= other.right &&
          other.left <= one.right &&
          one.top <= other.bottom &&
          other.top <= one.bottom;
        assert.equal(boxes.filter(touches).length, 1);
        assert.ok(one.width >= 120 && one.left >= pane.left && one.right <= pane.right);
      }

      await box("Step 150").click();
      await region(/^Task t/)
        .getByText("Step 150")
        .waitFor();
      const place = () =>
        tab.locator("#graph").evaluate((graph) => [graph.scrollTop, document.activeElement.ariaPressed]);
      const [scrolled] = await place();
      assert.ok(scrolled > 0);
      release((call) => update(seat(call), "INPUT_REQUIRED", { message: MARKUP }));
      await region("Waiting for you").getByText(MARKUP).waitFor();
      await region("Members").getByRole("group", { name: "hand" }).getByText("110").waitFor();
      assert.deepEqual(await place(), [scrolled, "true"]);
      await region(/^Task t/)
        .getByText("Step 150")
        .waitFor();

      await region("Tasks").getByRole("button", { name: "Has a question 1" }).click();
      await region(/^Task t/)
        .getByText(`Survey the shelves ${MARKUP}`)
        .waitFor();
      assert.equal((await place())[0], 0);
      await region("Activity").getByText(`INPUT_REQUIRED: ${MARKUP}`).waitFor();
      assert.equal(await tab.getByRole("heading", { level: 1 }).innerText(), `Count the stock ${MARKUP}`);
      assert.equal(await tab.locator("#app :is(img, b, script)").count(), 0);

      await cancel(run);
      await region("Why it ended").getByText("Seen enough.").waitFor();
      await region("Tasks").getByRole("button", { name: "Canceled 200" }).waitFor();
    });

    test("lists a new run as it ends, filters by status, and shows the result", async (t) => {
      await goTo("Runs");
      steer(t, { goal: "Water the ferns" }, (call) => update(seat(call), "COMPLETED", { result: MARKUP }));
      const run = await start("Water the ferns");
      const row = tab.getByRole("row", { name: run });
      await row.getByText("Completed").waitFor();
      await tab.getByLabel("Status").selectOption("Canceled");
      await row.waitFor({ state: "detached" });
      await tab.getByRole("row", { name: "Count the stock" }).waitFor();
      await tab.getByLabel("Status").selectOption("Any status");
      await openRun(run);
      await region("Result").getByText(MARKUP).waitFor();
      await region("Members")
        .getByRole("button", { name: /Ended.*110 tokens/ })
        .waitFor();
      await goTo("Costs");
      await region("Costs")
        .getByRole("row", { name: /^errands unknown/ })
        .waitFor();
      await goTo("Schedules");
      await region("Schedules").getByText("No schedules").waitFor();
    });

    test("shows a switch and a chain of hand-offs while they last", async (t) => {
      await goTo("Switches and hand-offs");
      const chat = telegramChat(inTopic(801));
      await switchTo(chat, "coder");
      const switched = region("Switches").getByRole("row", { name: /topic:801 aria coder/ });
      await switched.waitFor();
      await switchOff(chat);
      await switched.waitFor({ state: "detached" });

      const topic = watch({ topic: 802 });
      const release = block(t, handed("rex", "label the jars"));
      topic.begin(t, "See to the jars", send("rex", `label the jars ${MARKUP}`));
      const handoff = region("Hand-offs")
        .getByRole("listitem")
        .filter({ hasText: `label the jars ${MARKUP}` });
      assert.match(await handoff.innerText(), /^main → rex\s+Working/);
      release();
      await handoff.waitFor({ state: "detached" });
      await topic.posted("[FINISH]");
    });

    test("pages through runs", SLOW, async (t) => {
      block(t, { goal: "Queue up" });
      const runs = [];
      while (runs.length < 26) runs.push(await start("Queue up"));
      for (const run of runs.toReversed()) await cancel(run);
      await goTo("Runs");
      await tab.getByRole("link", { name: runs[25] }).waitFor();
      assert.equal(await tab.locator("tbody tr").count(), 25);
      await tab.getByRole("button", { name: "Older" }).click();
      await tab.locator("tbody tr").first().getByText(runs[0]).waitFor();
      await tab.getByRole("button", { name: "Newer" }).click();
      await tab.locator("tbody tr").first().getByText(runs[25]).waitFor();
    });

    test("draws only what is in sight of 10,000 tasks", SLOW, async (t) => {
      block(t, { prompt: /Survey the warehouse/ });
      const run = await start("Count everything", manyTasks(10_000, "Survey the warehouse"));
      await openRun(run);
      await tab.locator("#graph").evaluate((graph) => graph.scrollTo(0, graph.scrollHeight));
      await box("Step 9999").click();
      await region(/^Task t/)
        .getByText("Step 9999")
        .waitFor();
      assert.ok((await tab.locator(".task").count()) < 400);
      await cancel(run);
    });

    test("draws a workflow's stages, and keeps 1,000 items within reach", SLOW, async (t) => {
      await editConfig(t, (config) => {
        const { teams } = config.plugins.entries.troupe.config;
        teams.errands.workflow = BUYING;
      });
      const release = block(t, { prompt: /Price Vendor 1 / });
      block(t, { prompt: /Price Vendor 2 / });
      const vendors = Array.from({ length: 1000 }, (_, index) => `Vendor ${index + 1}`);
      const inputs = { part: MARKUP, vendors };
      const { run_id: run } = await teamRun({ action: "start", team: "errands", goal: "Restock", inputs });
      await openRun(run);
      await region("Inputs").getByText(MARKUP).waitFor();
      assert.deepEqual(await tab.locator(".task .what").allInnerTexts(), ["quote", "customs", "file"]);
      assert.deepEqual(await tab.locator(".task .who").allInnerTexts(), [
        "1,000 items",
        "skipped",
        "command",
      ]);

      await box("quote").click();
      const items = region("Items of quote");
      await items.getByLabel("Page").selectOption("Page 100");
      await items.getByText("Vendor 1000").click();
      await region(/^Task t/)
        .getByText(`Price Vendor 1000 for ${MARKUP}`)
        .waitFor();
      assert.equal(await box("quote").getAttribute("aria-pressed"), "true");

      release((call) => update(seat(call), "FAILED", { message: "No site" }));
      await tab.getByRole("button", { name: /Restock, Failed 1, Working 1, Ready 998$/ }).waitFor();
      await items.getByText("991 to 1,000 of 1,000").waitFor();
      await items.getByRole("button", { name: "Failed 1" }).click();
      assert.deepEqual(await items.locator(".fill").allInnerTexts(), ["[quote 1] Vendor 1"]);
      await region("Tasks").getByRole("button", { name: "Ready 998", exact: true }).click();
      await items.locator("tr[aria-current]", { hasText: "Vendor 3" }).waitFor();
      assert.equal(await tab.locator("#app :is(img, b, script)").count(), 0);
      await cancel(run);
    });

    test("lets the plugin reload, and then says what keeps a new team from running", SLOW, async (t) => {
      await goTo("Runs");
      const idle = { description: "Waits", coordination: "peer", members: { hand: { role: "Waits" } } };
      await editConfig(t, (config) => (config.plugins.entries.troupe.config.teams.idle = idle));
      await region("idle cannot start a run").getByText("openclaw troupe setup").waitFor();
      await tab.getByLabel("Team").selectOption("idle");
      await tab.getByText("No run matches").waitFor();
    });
  });
}
