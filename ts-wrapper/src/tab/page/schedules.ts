// The schedules, and how each stands.
import type { ScheduleView } from "../../native/generated.ts";
import { scheduleState } from "../../native/schedule-state.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { count, duration } from "./format.ts";
import { card, empty, loaded, prose } from "./parts.ts";
import { badge, SCHEDULE_LOOKS } from "./states.ts";

export function schedulesPage({ feed }: App): Child {
  return loaded(feed.read({ of: "schedules" }, { byClock: true }), ({ schedules }) =>
    card(
      "Schedules",
      null,
      schedules.length > 0
        ? schedules.map((schedule) => entry(schedule, feed.now()))
        : empty("No schedules", "With “schedules” in Troupe’s config, runs start by the clock."),
    ),
  );
}

function entry(schedule: ScheduleView, now: number): Child {
  const { name, team, cron, timezone, to, next, failures, explanation } = schedule;
  const run = schedule.working ?? schedule.last_run;
  const facts = [
    h("strong", {}, name),
    badge(SCHEDULE_LOOKS[scheduleState(schedule)]),
    next !== null && h("span", {}, `Next in ${duration(next - now)}`),
    !schedule.disabled && [
      h("span", {}, `Team ${team}`),
      h("span", {}, h("span", { class: "id" }, cron), ` in ${timezone}`),
      to ? h("span", { class: "id" }, to) : h("span", {}, "Posts to no chat"),
    ],
    failures > 0 && h("span", {}, `${count(failures, "failure")} in a row`),
    run && h("a", { href: `#runs/${run}`, class: "id" }, run),
  ];
  return h(
    "article",
    { class: "schedule", "aria-label": name, "data-key": name },
    h("p", { class: "facts" }, facts),
    prose(explanation),
  );
}
