// The schedules, and how each stands.
import type { JSX } from "preact";
import type { ScheduleView } from "../../native/generated.ts";
import { scheduleState } from "../../native/schedule-state.ts";
import { useNow, useView } from "./context.ts";
import { count, duration } from "./format.ts";
import { Badge, Card, Empty, Link, loaded, Prose } from "./parts.tsx";
import { SCHEDULE_LOOKS } from "./states.ts";

export function SchedulesPage(): JSX.Element {
  return loaded(useView({ of: "schedules" }), ({ schedules }) => (
    <Card title="Schedules">
      {schedules.length === 0 && (
        <Empty title="No schedules">With “schedules” in Troupe’s config, runs start by the clock.</Empty>
      )}
      <div class="rows">
        {schedules.map((schedule) => (
          <Schedule key={schedule.name} schedule={schedule} />
        ))}
      </div>
    </Card>
  ));
}

function Schedule({ schedule }: { schedule: ScheduleView }): JSX.Element {
  const { name, team, cron, timezone, to, next, failures, explanation } = schedule;
  const now = useNow(next !== null);
  const run = schedule.working ?? schedule.last_run;
  return (
    <article class="body" aria-label={name}>
      <p class="facts">
        <strong>{name}</strong>
        <Badge look={SCHEDULE_LOOKS[scheduleState(schedule)]} />
        {next !== null && <span>Next in {duration(next - now)}</span>}
        {!schedule.disabled && (
          <>
            <span>Team {team}</span>
            <span>
              <span class="id">{cron}</span> in {timezone}
            </span>
            {to ? <span class="id">{to}</span> : <span>Posts to no chat</span>}
          </>
        )}
        {failures > 0 && <span>{count(failures, "failure")} in a row</span>}
        {run && (
          <Link to={{ run }} class="id">
            {run}
          </Link>
        )}
      </p>
      <Prose text={explanation} />
    </article>
  );
}
