// What each team has learned, which later briefings may be told.
import type { JSX } from "preact";
import type { LearningView } from "../../native/generated.ts";
import { useTab, useView } from "./context.ts";
import { words } from "./format.ts";
import { Card, Empty, Link, loaded, Markdown, Menu } from "./parts.tsx";
import { Offers, type Offer } from "./steering.tsx";

export function LearningsPage(): JSX.Element {
  const { place, open } = useTab();
  return loaded(useView({ of: "teams" }), ({ teams }) => {
    const team = place.team ?? teams[0]?.name;
    const options = teams.map(({ name }): [string, string] => [name, name]);
    const menu = team && (
      <Menu label="Team" options={options} value={team} choose={(team) => open({ ...place, team })} />
    );
    return (
      <Card title="Learnings" tools={menu}>
        {team ? <Learnings key={team} team={team} /> : <Empty title="No teams yet" />}
      </Card>
    );
  });
}

function Learnings({ team }: { team: string }): JSX.Element {
  return loaded(useView({ of: "learnings", team }), ({ learnings }) =>
    learnings.length === 0 ? (
      <Empty title={`${team} has learned nothing yet`}>
        What its members learn from a task is told to them in later runs.
      </Empty>
    ) : (
      <ol class="rows">
        {learnings.map((learning) => (
          <li key={learning.id} class="body">
            <Markdown text={learning.content} />
            <p class="facts">
              <span>{words(learning.category)}</span>
              {learning.task && (
                <Link to={{ run: learning.task, task: learning.task }} class="id">
                  {learning.task}
                </Link>
              )}
            </p>
            <Offers offers={[removing(team, learning)]} />
          </li>
        ))}
      </ol>
    ),
  );
}

function removing(team: string, { id }: LearningView): Offer {
  return {
    opener: "Remove",
    effect: "No later briefing will have it.",
    label: "Remove the learning",
    words: ["learnings", team, "remove", String(id)],
    tone: "danger",
  };
}
