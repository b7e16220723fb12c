// What a person sees in the native tab.
import assert from "node:assert/strict";
import { test } from "node:test";
import { block } from "../support/echo.ts";
import { handed, send, watch } from "../support/handoffs.ts";
import { editConfig } from "../support/rooms.ts";
import { seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { inTopic, switchOff, switchTo, telegramChat } from "../support/switching.ts";
import {
  button,
  cancel,
  goTo,
  manyTasks,
  MARKUP,
  openRun,
  page,
  region,
  start,
  teamRun,
} from "../support/tab.ts";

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

const box = (text) => page.locator(".box", { hasText: text });
const listed = (within) => region(within).getByRole("listitem");

export function seeingTests() {
  test("finds a run by its task, draws its graph, and keeps the reader's place as it moves on", async (t) => {
    const release = block(t, { prompt: /Survey the shelves/ });
    const run = await start("errands", "Count the stock", manyTasks(40, `Survey the shelves ${MARKUP}`));
    await goTo("Runs");
    await page.getByLabel("Search goals and tasks").fill("survey shelves");
    await listed("Runs").filter({ hasNotText: run }).first().waitFor({ state: "detached" });
    await listed("Runs").getByRole("link", { name: run }).click();

    await box("Step 35").click();
    await region(/^Task t/)
      .getByText("Step 35")
      .waitFor();
    assert.equal(await page.locator(".box").count(), 40);
    const scrolled = () => page.locator(".graph").evaluate((graph) => graph.scrollTop);
    const before = await scrolled();
    assert.ok(before > 0);
    release((call) => update(seat(call), "INPUT_REQUIRED", { message: MARKUP }));
    await region(/^A question about/)
      .getByText(MARKUP, { exact: true })
      .waitFor();
    await region("Activity").getByText(`INPUT_REQUIRED: ${MARKUP}`).waitFor();
    await region("Members").getByRole("group", { name: "hand" }).getByText("110 tokens").waitFor();
    assert.deepEqual([await scrolled(), await box("Step 35").getAttribute("aria-current")], [before, "true"]);

    await page.getByLabel("Search tasks").fill("step 12");
    await region("Tasks").getByRole("link", { name: "Step 12" }).and(page.locator(".row")).waitFor();
    await region("Tasks").getByRole("link", { name: "Show all" }).click();
    await button("Has a question 1").click();
    await listed("Tasks").getByText(`Survey the shelves ${MARKUP}`).waitFor();
    assert.equal(await listed("Tasks").count(), 1);
    assert.equal(await page.locator("#troupe :is(img, b, script)").count(), 0);

    await cancel(run);
    await goTo("Runs");
    await page.getByLabel("Status").selectOption("Completed");
    await listed("Runs").filter({ hasText: run }).waitFor({ state: "detached" });
    await page.goBack();
    await listed("Runs").filter({ hasText: run }).getByText("Canceled").waitFor();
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
    while (runs.length < 26) runs.push(await start("errands", "Queue up"));
    for (const run of runs.toReversed()) await cancel(run);
    await goTo("Runs");
    await listed("Runs").first().getByText(runs[25]).waitFor();
    assert.equal(await listed("Runs").count(), 25);
    await page.getByRole("link", { name: "Older" }).click();
    await listed("Runs").first().getByText(runs[0]).waitFor();
    await page.getByRole("link", { name: "Newest" }).click();
    await listed("Runs").first().getByText(runs[25]).waitFor();
  });

  test("lists 10,000 tasks a page at a time", SLOW, async (t) => {
    block(t, { prompt: /Survey the warehouse/ });
    const run = await start("errands", "Count everything", manyTasks(10_000, "Survey the warehouse"));
    await openRun(run);
    await button("Last").click();
    await listed("Tasks").getByRole("link", { name: "Step 9999" }).click();
    await region(/^Task t/)
      .getByText("Step 9999")
      .waitFor();
    assert.equal(await listed("Tasks").count(), 25);
    await cancel(run);
  });

  test("draws a workflow's stages, and keeps 1,000 items within reach", SLOW, async (t) => {
    await editConfig(t, (config) => (config.plugins.entries.troupe.config.teams.errands.workflow = BUYING));
    const release = block(t, { prompt: /Price Vendor 1 / });
    block(t, { prompt: /Price Vendor 2 / });
    const vendors = Array.from({ length: 1000 }, (_, index) => `Vendor ${index + 1}`);
    const inputs = { part: MARKUP, vendors };
    const { run_id: run } = await teamRun({ action: "start", team: "errands", goal: "Restock", inputs });
    await openRun(run);
    await region("Inputs").getByText(MARKUP).waitFor();
    await box("quote").waitFor();
    assert.deepEqual(await page.locator(".box .what").allInnerTexts(), ["quote", "customs", "file"]);
    assert.deepEqual(await page.locator(".box .who").allInnerTexts(), ["1,000 items", "skipped", "command"]);

    await box("quote").click();
    await page.getByRole("link", { name: "List its 1,000 items" }).click();
    await button("Last").click();
    await listed("Tasks").getByRole("link", { name: "Vendor 1000" }).click();
    await region(/^Task t/)
      .getByText(`Price Vendor 1000 for ${MARKUP}`)
      .waitFor();

    release((call) => update(seat(call), "FAILED", { message: "No site" }));
    await button("Failed 1").waitFor();
    await region("Tasks").getByText("976 to 1,000 of 1,000").waitFor();
    await button("Failed 1").click();
    await listed("Tasks")
      .getByRole("link", { name: /^Failed.*Vendor 1 / })
      .waitFor();
    assert.equal(await listed("Tasks").count(), 1);
    await cancel(run);
  });

  test("lets the plugin reload, and then says what keeps a new team from running", SLOW, async (t) => {
    await goTo("Runs");
    const idle = { description: "Waits", coordination: "peer", members: { hand: { role: "Waits" } } };
    await editConfig(t, (config) => (config.plugins.entries.troupe.config.teams.idle = idle));
    await region("idle cannot start a run").getByText("openclaw troupe setup").waitFor();
    await page.getByLabel("Team", { exact: true }).selectOption("idle");
    await page.getByText("No run matches").waitFor();
  });
}
