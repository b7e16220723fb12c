// What a person does in the native tab.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../../../sandbox/rpc.ts";
import { block, steer } from "../support/echo.ts";
import { called, editConfig, gateway, rpc } from "../support/rooms.ts";
import { seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import {
  act,
  button,
  DESKTOP,
  goTo,
  MARKUP,
  openRun,
  page,
  PHONE,
  press,
  region,
  start,
  tabTo,
} from "../support/tab.ts";

const handIn = (result) => (call) => update(seat(call), "COMPLETED", { result });

const enabled = (name) => button(name).and(page.locator(":enabled"));

const DRAFT = [
  "# Vendors",
  "| Vendor | Price |\n|---|---|\n| **Northcell** | $3.10 |",
  `${MARKUP} ![chart](https://example.com/chart.png)`,
  ...Array.from({ length: 60 }, (_, index) => `Finding ${index + 1} holds.`),
].join("\n\n");

export function steeringTests() {
  test("a person finds, reads, sends back, watches, approves and reopens a run: on a phone, in the dark, by keyboard", async (t) => {
    await page.setViewportSize(PHONE);
    t.after(() => page.setViewportSize(DESKTOP));
    await page.emulateMedia({ colorScheme: "dark" });
    const isAllInWidth = () =>
      page
        .locator("#troupe")
        .evaluate(
          (root) => root.scrollWidth <= root.clientWidth && root.getBoundingClientRect().right <= innerWidth,
        );
    steer(t, { goal: "Compare vendors" }, handIn(DRAFT));
    const revise = block(t, { prompt: /Add the lead times/ });
    const run = await start("reports", "Compare vendors");

    await press(button("Needs you 1"));
    await page.waitForURL(/needs-you/);
    await region("Runs").getByRole("link", { name: "Canceled" }).waitFor({ state: "detached" });
    assert.ok(await isAllInWidth());
    await press(region("Runs").getByRole("link", { name: /Compare vendors.*Approve work/ }));

    const decision = region(/^Approve t\d+/);
    await decision.getByRole("cell", { name: "Northcell" }).locator("strong").waitFor();
    await decision.getByText(MARKUP).waitFor();
    assert.equal(await page.locator("#troupe :is(img, b, script)").count(), 0);
    const work = await decision.locator(".markdown", { hasText: "Finding 60 holds." }).evaluate((text) => ({
      isWhole: text.scrollHeight <= text.clientHeight + 1,
      brightness: [getComputedStyle(text).color, getComputedStyle(text.closest(".card")).backgroundColor].map(
        (colour) => Number(/\d+/.exec(colour)) > 128,
      ),
    }));
    assert.deepEqual(work, { isWhole: true, brightness: [true, false] });
    assert.ok(await isAllInWidth());

    await press(enabled("Send back"));
    await decision.getByRole("alert").getByText("Write your feedback first.").waitFor();
    await page.keyboard.type("t0001 is not enough. Add the lead times");
    await press(button("Send back"));
    await decision.waitFor({ state: "detached" });
    await region("Members")
      .getByRole("link", { name: /Under way/ })
      .waitFor();
    revise(handIn("Northcell ships in **one week**."));
    await decision.getByText("one week").waitFor();
    await tabTo(decision.getByRole("textbox"));
    await press(enabled("Approve"));
    await region("Result").getByText("one week").waitFor();

    await press(region("Tasks").getByRole("link", { name: /Completed/ }));
    const attempt = page.getByRole("group", { name: "Attempt 1" });
    await attempt.getByText("t0001 is not enough. Add the lead times", { exact: true }).waitFor();
    await attempt.locator(".calls").first().getByText("team_task").waitFor();
    await press(attempt.getByText("Briefing").first());
    await attempt.locator("pre", { hasText: "Compare vendors" }).first().waitFor();
    assert.ok(await isAllInWidth());

    await page.reload();
    await attempt.waitFor();
    await page.keyboard.press("Escape");
    await region("Result").getByText("one week").waitFor();
    assert.equal(page.url(), `${gateway.url}/troupe?p.run=${run}`);
    await page.goBack();
    await attempt.waitFor();
  });

  test("someone who may only read can look and not act", async (t) => {
    const reader = await connect(gateway, ["operator.read"]);
    t.after(() => reader.close());
    assert.equal((await reader.call("troupe.view", { query: { of: "teams" } })).teams[0].name, "errands");
    assert.equal(typeof (await reader.call("troupe.news")).revision, "number");
    await assert.rejects(reader.call("troupe.team", { words: "list" }), /operator\.admin/);
  });

  test("work that changed while it was read cannot be approved unseen", SLOW, async (t) => {
    steer(t, { goal: "Name the shop" }, handIn("Call it Acorn"));
    steer(t, { prompt: /Too short/ }, handIn("Call it Acorn and Oak"));
    const run = await start("reports", "Name the shop");
    await openRun(run);
    const decision = region(/^Approve t\d+/);
    await decision.getByText("Call it Acorn").waitFor();
    const [{ task }] = (await rpc.call("troupe.view", { query: { of: "run", run } })).needs;
    await rpc.call("troupe.team", { words: `reject ${task} Too short` });
    await decision.getByRole("alert").getByText("This changed while you were reading.").waitFor();
    assert.ok(await button("Approve").isDisabled());
    await button("Read the new version").click();
    await button("Approve").click();
    await region("Result").getByText("Call it Acorn and Oak").waitFor();
  });

  test("a person pauses a run, tells it more, answers it, resumes it and stops it", SLOW, async (t) => {
    const release = block(t, { goal: "Paint the door" });
    block(t, { prompt: /Green, please/ });
    await openRun(await start("errands", "Paint the door"));
    await called({ goal: "Paint the door" });
    await act(page, "Pause", "Pause the run");
    await region("The run is paused").waitFor();
    await act(page, "Tell", "Tell the team", "Two coats");
    release((call) => update(seat(call), "INPUT_REQUIRED", { message: "Which *colour*?" }));
    await button("Resume the run").click();
    const question = region(/^A question about/);
    await question.locator("em").getByText("colour").waitFor();
    await question.getByLabel("Your answer").fill("Green, please");
    await button("Answer").click();
    await called({ prompt: /Green, please/ });
    await act(page, "Stop", "Stop the run");
    await region("Why it ended").waitFor();
  });

  test(
    "a failed run shows as failed, and redo and skip lead to the runs that take it up",
    SLOW,
    async (t) => {
      steer(t, { goal: "Move house" }, (call) =>
        /Your task: \w+\s+Hire a van/.test(call.prompt) && call.step === 0
          ? update(seat(call), "FAILED", { message: "No van is free" })
          : handIn("Done that.")(call),
      );
      const tasks = [
        { name: "pack", description: "Pack the boxes" },
        { name: "van", description: "Hire a van", depends_on: ["pack"] },
        { name: "carry", description: "Carry the boxes", depends_on: ["van"] },
      ];
      const run = await start("errands", "Move house", tasks);
      await openRun(run);
      const chooseFailed = async () => {
        await region("Why it failed").waitFor();
        assert.equal(await page.locator(".notice.ok").count(), 0);
        await region("Tasks")
          .getByRole("link", { name: /^van, t\d+, Failed/ })
          .click();
      };
      await chooseFailed();
      await act(region(/^Task t/), "Redo", "Redo the task", "Ask the neighbour");
      await page.waitForURL((url) => url.searchParams.get("p.run") !== run);
      await called({ prompt: /Ask the neighbour/ });
      await chooseFailed();
      await act(region(/^Task t/), "Skip", "Skip the task");
      await region("Skipped, and so missing").getByRole("link", { name: "van" }).waitFor();
      await region("Result").waitFor();
      await openRun(run);
      await region("A newer run took this up").getByRole("link").waitFor();
    },
  );

  test("a person sends back and approves a plan, and then a result", SLOW, async (t) => {
    await editConfig(t, (config) => {
      const { teams } = config.plugins.entries.troupe.config;
      const members = { ...teams.errands.members, lead: { role: "Leads", agent: "coder" } };
      Object.assign(teams.errands, { coordination: "orchestrator", orchestrator: "lead", members });
      teams.errands.workflow = { approve: ["plan", "result"] };
    });
    const plan = (name) => ({
      call: "team_task",
      args: { action: "create", tasks: [{ name, description: `Buy the ${name}`, assign_to: "hand" }] },
    });
    const sumUp = (result) => ({ call: "team_run", args: { action: "complete", result } });
    const leads = [plan("bread"), plan("cheese"), sumUp("All is bought."), sumUp("All is bought, for $9.")];
    steer(t, { goal: "Hold a picnic" }, (call) => {
      if (seat(call).member === "hand") return handIn("Bought.")(call);
      return call.step === 0 ? leads.shift() : { say: "That is my plan." };
    });
    await openRun(await start("errands", "Hold a picnic"));
    for (const [title, first, second] of [
      ["Approve the plan?", "Buy the bread", "Buy the cheese"],
      ["Approve the result?", "All is bought.", "All is bought, for $9."],
    ]) {
      await region(title).getByText(first).waitFor();
      await region(title).getByRole("textbox").fill("Something is missing");
      await button("Send back").click();
      await region(title).getByText(second).waitFor();
      await button("Approve").click();
    }
    await page.getByRole("region", { name: "Result", exact: true }).getByText("for $9").waitFor();
    await region("Members").getByText("Planning, and other turns").click();
    await region("Members")
      .getByText(/Turn 1: plan/)
      .waitFor();
    await region("Members").getByText("That is my plan.").first().waitFor();
  });

  test("a person lists and removes what a team has learned", SLOW, async (t) => {
    steer(t, { goal: "Boil the rice" }, (call) =>
      call.step === 0 ? update(seat(call), "FAILED", { message: "The pot is too small" }) : undefined,
    );
    await start("errands", "Boil the rice");
    await goTo("Learnings");
    const learning = region("Learnings").getByRole("listitem").filter({ hasText: "The pot is too small" });
    await act(learning, "Remove", "Remove the learning");
    await learning.waitFor({ state: "detached" });
  });
}
