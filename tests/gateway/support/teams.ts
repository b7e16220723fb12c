// The teams of the shared gateway.
import { JOB_TEAMS } from "../../../scripts/benchmarks/gateway/jobs.ts";
import { CLI_TEAMS } from "./cli-teams.ts";
import { PROJECT_TEAMS } from "./projects.ts";
import { UNATTENDED_TEAMS } from "./unattended.ts";
import { WORKFLOW_TEAMS } from "./workflow-teams.ts";

const solo = (description, rest = {}) => ({
  description,
  coordination: "peer",
  members: { hand: { role: description } },
  ...rest,
});

const VERIFY = `
  const text = require("node:fs").readFileSync("report.txt", "utf8");
  if (text !== "final") { console.error("report.txt is still a " + text); process.exit(3); }`;

export const POET = "You write verse.";

export const TEAMS = {
  product: {
    description: "Builds features",
    coordination: "orchestrator",
    orchestrator: "pm",
    members: {
      pm: { role: "Plans, assigns and reviews", model: "sandbox/planner" },
      web: { role: "Draws pages", skills: ["react"], model: "sandbox/front", tools: { deny: ["exec"] } },
      api: { role: "Serves data", skills: ["database"], model: { primary: "sandbox/back" } },
    },
  },
  peers: {
    description: "Writes articles",
    coordination: "peer",
    members: {
      ann: { role: "Finds facts", tools: { allow: ["read"] } },
      bob: { role: "Writes prose", skills: ["prose"] },
    },
  },
  crew: {
    description: "Hires as it goes",
    coordination: "orchestrator",
    orchestrator: "chief",
    dynamic: { max_members: 4, models: ["sandbox/back"] },
    members: {
      chief: { role: "Hires and plans", model: "sandbox/planner", tools: { deny: ["group:runtime"] } },
    },
  },
  solo: solo("Does odd jobs"),
  thrifty: solo("Spends little", { workflow: { budget: { max_tokens: 1000 } } }),
  // On a busy machine an attempt may run out of time by itself, so there are plenty.
  hasty: solo("Has no time", { workflow: { task_timeout: 10, max_attempts: 20 } }),
  line: solo("Works in stages", {
    // With one attempt, an interruption that is taken for a failure ends the run.
    workflow: {
      max_attempts: 1,
      template: { stages: ["draft", "edit", "ship"].map((name) => ({ name, role: "hand" })) },
    },
  }),
  relay: solo("Has five stages", {
    workflow: {
      approve: ["plan", "result"],
      template: { stages: ["one", "two", "three", "four", "five"].map((name) => ({ name, role: "hand" })) },
    },
  }),
  gated: solo("Is checked", {
    workflow: {
      gates: {
        COMPLETED: {
          require_deliverables: true,
          verify: [process.execPath, "-e", VERIFY],
          approver: "human",
        },
      },
    },
  }),
  talker: solo("Hands in by replying", { members: { hand: { role: "Talks", hand_in: "reply" } } }),
  verse: solo("Has no tools", {
    members: { poet: { role: POET, tools: "none", model: "sandbox/own" } },
    workflow: { max_attempts: 2, budget: { max_tokens: 1000 }, gates: { COMPLETED: { approver: "human" } } },
  }),
  ...JOB_TEAMS,
  ...CLI_TEAMS,
  ...PROJECT_TEAMS,
  ...WORKFLOW_TEAMS,
  ...UNATTENDED_TEAMS,
};
