// The engine's read-only views, with the type of each.
import { accepted, type Reply } from "./errors.ts";
import type * as Generated from "./generated.ts";

interface Views {
  teams: Generated.TeamsView;
  runs: Generated.RunPage;
  run: Generated.RunView;
  tasks: Generated.TasksView;
  task: Generated.TaskView;
  attempts: Generated.AttemptsView;
  attempts_in_words: { text: string };
  learnings: Generated.LearningsView;
  diff: Generated.DiffView;
  files: Generated.FilesView;
  turns: Generated.TurnsView;
  activity: Generated.ActivityPage;
  chats: Generated.ChatsView;
  schedules: Generated.SchedulesView;
  costs: Generated.CostsView;
}

export type ViewOf<Asked extends Generated.Query> = Views[Asked["of"]];

/** Throws a refusal. */
export function readView<Asked extends Generated.Query>(reply: Reply): ViewOf<Asked> {
  return accepted(reply) as unknown as ViewOf<Asked>;
}
