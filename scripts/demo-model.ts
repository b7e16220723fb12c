// What the demo's stand-in for a model says. Everything else in the demo is real.
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelRequest, Step } from "../sandbox/model.ts";

/** Long enough to see each task on the board. */
const WORK_MS = 2_000;

const WORK = [
  {
    task: { name: "contract", description: "Design the REST contract", required_skills: ["api"] },
    result: "GET, POST and PATCH /todos, each item {id, title, done}.",
  },
  {
    task: {
      name: "page",
      description: "Build the page",
      required_skills: ["react"],
      depends_on: ["contract"],
    },
    result: "A React page that lists, adds and ticks off items.",
  },
  {
    task: {
      name: "server",
      description: "Build the server",
      required_skills: ["database"],
      depends_on: ["contract"],
    },
    result: "The three routes, over one SQLite table.",
  },
  {
    task: { description: "Connect page and server", assign_to: "web", depends_on: ["page", "server"] },
    result: "The page now talks to the server.",
  },
];

export async function demoScript({ prompt, step }: ModelRequest): Promise<Step> {
  const goal = /have the product team build (.*)/.exec(prompt)?.[1];
  if (step > 0) return { say: goal ? "The product team is on it. Its result will be posted here." : "Done." };
  if (goal) return { call: "team_run", args: { action: "start", goal: `Build ${goal}` } };
  if (prompt.includes("Plan the work."))
    return {
      call: "team_task",
      args: { action: "create", tasks: WORK.map(({ task }) => task), final: true },
    };

  const [, task_id, description] = /## Your task: (\w+)\n(.*)/.exec(prompt) ?? [];
  const work = WORK.find(({ task }) => task.description === description);
  if (work) {
    await sleep(WORK_MS);
    return {
      call: "team_task",
      args: { action: "update", task_id, status: "COMPLETED", result: work.result },
    };
  }
  const result = ["The to-do app is ready.", ...WORK.map(({ result }) => `- ${result}`)].join("\n");
  return { call: "team_run", args: { action: "complete", result } };
}
