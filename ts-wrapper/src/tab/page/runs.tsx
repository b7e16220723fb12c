// The list of runs.
import type { JSX } from "preact";
import type { Need, RunStatus, RunView, TeamView } from "../../native/generated.ts";
import { shellWord, TROUPE } from "../../cli/wording.ts";
import { useTab, useView } from "./context.ts";
import { count, date, number, sum } from "./format.ts";
import { Badge, Card, Duration, Empty, Link, loaded, Menu, Notice, Search, Sign } from "./parts.tsx";
import { NEEDS_YOU, runLook, tally, TASK_LOOKS } from "./states.ts";
import type { Place } from "./surroundings.ts";

const PAGE = 25;
const STATUSES: RunStatus[] = ["WORKING", "COMPLETED", "FAILED", "CANCELED"];
const WAITING = "needs-you";
const ASKS: Record<Need["type"], string> = {
  answer: "Answer a question",
  approval: "Approve work",
  plan: "Approve the plan",
  result: "Approve the result",
  resume: "Resume it",
  start: "Start a member",
  config: "Fix the config",
  git: "See to the repository",
};

export function RunsPage(): JSX.Element {
  const { place } = useTab();
  const teams = useView({ of: "teams" }).view?.teams;
  const answer = useView({
    of: "runs",
    team: place.team,
    status: STATUSES.find((status) => status === place.status),
    needs_you: place.status === WAITING || undefined,
    search: place.search?.trim() || undefined,
    before: place.before,
    limit: PAGE,
  });
  return (
    <>
      {teams?.map(
        ({ name, obstacle }) =>
          obstacle && (
            <Notice key={name} tone="attention" title={`${name} cannot start a run`}>
              {obstacle}
            </Notice>
          ),
      )}
      <Card title="Runs" tools={<Filters teams={teams ?? []} />}>
        {loaded(answer, ({ runs, next }) => (
          <>
            {runs.length === 0 && teams && <NoRuns teams={teams} />}
            <ol class="rows">
              {runs.map((run) => (
                <Row key={run.id} run={run} />
              ))}
            </ol>
            {(place.before ?? next) && (
              <div class="foot">
                {place.before && <Link to={{ ...place, before: undefined }}>Newest</Link>}
                {next && <Link to={{ ...place, before: next }}>Older</Link>}
              </div>
            )}
          </>
        ))}
      </Card>
    </>
  );
}

function Filters({ teams }: { teams: TeamView[] }): JSX.Element {
  const { place, open } = useTab();
  const waiting = useView({ of: "runs", team: place.team, needs_you: true, limit: PAGE }).view;
  const narrowed = (change: Place): Place => ({ ...place, ...change, before: undefined });
  const isWaiting = place.status === WAITING;
  return (
    <>
      <button
        class={`badge ${waiting?.runs.length ? "attention" : "idle"}`}
        aria-pressed={isWaiting}
        onClick={() => open(narrowed({ status: isWaiting ? undefined : WAITING }))}
      >
        <Sign look={NEEDS_YOU} />
        Needs you {waiting && `${waiting.runs.length}${waiting.next ? "+" : ""}`}
      </button>
      <Search
        label="Search goals and tasks"
        value={place.search}
        toPlace={(search) => narrowed({ search })}
      />
      <Menu
        label="Team"
        options={[["", "Any team"], ...teams.map(({ name }): [string, string] => [name, name])]}
        value={place.team}
        choose={(team) => open(narrowed({ team }))}
      />
      <Menu
        label="Status"
        options={[
          ["", "Any status"],
          [WAITING, NEEDS_YOU.word],
          ...STATUSES.map((each): [string, string] => [each, TASK_LOOKS[each].word]),
        ]}
        value={place.status}
        choose={(status) => open(narrowed({ status }))}
      />
    </>
  );
}

function Row({ run }: { run: RunView }): JSX.Element {
  const asks = new Set(run.needs.map(({ type }) => ASKS[type]));
  return (
    <li>
      <Link to={{ run: run.id }} class="row run-row">
        <Badge look={runLook(run)} />
        <span class="title">{run.goal}</span>
        <Progress run={run} />
        <span class="facts">
          {asks.size > 0 && <span class="asks attention">{[...asks].join(", ")}</span>}
          <span>
            {run.team} <span class="id">{run.id}</span>
          </span>
          <span>{date(run.started_at)}</span>
          <Duration from={run.started_at} to={run.ended_at} />
          <span class="minor">{count(run.cost.tokens, "token")}</span>
          {run.cost.usd !== null && run.cost.turns > 0 && <span>{run.cost.text}</span>}
        </span>
      </Link>
    </li>
  );
}

function Progress({ run }: { run: RunView }): JSX.Element {
  const counts = tally(run);
  const title = counts.map(([status, tasks]) => `${TASK_LOOKS[status].word}: ${tasks}`).join(", ");
  return (
    <span class="progress muted" title={title}>
      {number((run.tasks.COMPLETED ?? 0) - (run.missing?.length ?? 0))} of{" "}
      {number(sum(counts.map(([, tasks]) => tasks)))}
      <span class="meter">
        {counts.map(([status, tasks]) => (
          <i class={TASK_LOOKS[status].tone} style={{ flex: String(tasks) }} />
        ))}
      </span>
    </span>
  );
}

function NoRuns({ teams }: { teams: TeamView[] }): JSX.Element {
  const { team, status, search, before } = useTab().place;
  if (status === WAITING && !search && !team) return <Empty title="Nothing needs you" />;
  if (team ?? status ?? search ?? before) return <Empty title="No run matches" />;
  const ready = teams.find(({ obstacle }) => !obstacle) ?? teams[0];
  if (!ready) return <Empty title="No teams yet">Run “{TROUPE} init” to start from a ready-made one.</Empty>;
  return (
    <Empty title="No runs yet">
      Ask your agent in a chat, or run: <code>{`${TROUPE} run ${shellWord(ready.name)} "<goal>"`}</code>
    </Empty>
  );
}
