// The dependency graph.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { TaskView } from "../../native/generated.ts";
import { useTab } from "./context.ts";
import { count, number } from "./format.ts";
import { BOX, layOut } from "./layout.ts";
import { Sign, TaskLink } from "./parts.tsx";
import { gistOf, type Stages } from "./stages.ts";
import { byLook, lookOf } from "./states.ts";

export function Graph({ stages: { nodes, items, nodeOf } }: { stages: Stages }): JSX.Element {
  const chosen = nodeOf(useTab().place.task ?? "");
  const shape = JSON.stringify(nodes.map(({ id, depends_on }) => [id, depends_on]));
  const { width, height, corners, arrows } = useMemo(() => layOut(nodes), [shape]);
  const pane = useRef<HTMLDivElement>(null);
  // A graph that is wider than its pane opens at the chosen task, or else at the first.
  useLayoutEffect(() => {
    const corner = corners.get(chosen) ?? corners.values().next().value;
    if (pane.current && corner)
      pane.current.scrollLeft = corner.x - (pane.current.clientWidth - BOX.width) / 2;
  }, [chosen]);
  return (
    <div class="graph" ref={pane}>
      <div class="canvas" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg aria-hidden="true">
          {arrows.map(({ from, to, path }) => (
            <path d={path} class={from === chosen || to === chosen ? "chosen" : undefined} />
          ))}
        </svg>
        {nodes.map((task) => (
          <Box
            key={task.id}
            task={task}
            items={items.get(task.id) ?? []}
            corner={corners.get(task.id)!}
            isChosen={task.id === chosen}
          />
        ))}
      </div>
    </div>
  );
}

interface BoxProps {
  task: TaskView;
  items: TaskView[];
  corner: { x: number; y: number };
  isChosen: boolean;
}

function Box({ task, items, corner, isChosen }: BoxProps): JSX.Element {
  const [look, role, tally] = [lookOf(task), roleOf(task, items), byLook(items)];
  const counts = tally.map(([{ word }, { length }]) => `, ${word} ${number(length)}`).join("");
  return (
    <TaskLink
      id={task.id}
      class={`box ${look.tone}`}
      style={{
        left: `${corner.x}px`,
        top: `${corner.y}px`,
        width: `${BOX.width}px`,
        height: `${BOX.height}px`,
      }}
      title={`${look.word}: ${task.description}`}
      aria-label={`${task.name}, ${task.id}, ${look.word}, ${role}${counts}`}
      aria-current={isChosen}
      data-status={task.status}
      data-part={task.part?.type}
    >
      <span class="line">
        <Sign look={look} />
        <span class="id">{task.id}</span>
        <span class="who">{role}</span>
      </span>
      <span class="what">
        {task.name}
        {task.on_failure && ` ↺ ${task.on_failure}`}
      </span>
      <span class="gist">{gistOf(task)}</span>
      <span class="line">
        {tally.map(([each, { length }]) => (
          <span class={`line ${each.tone}`}>
            <Sign look={each} />
            {number(length)}
          </span>
        ))}
      </span>
    </TaskLink>
  );
}

/** Who does it, or what it is if no one member does. */
function roleOf({ part, assignee }: TaskView, items: TaskView[]): string {
  if (part?.type === "fan_out") return items.length > 0 ? count(items.length, "item") : "for each";
  return part?.type === "command" || part?.type === "skipped" ? part.type : assignee;
}
