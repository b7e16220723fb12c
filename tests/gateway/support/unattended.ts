// Models with prices and faults, and the teams that use them. They have providers of their own, since the host
// and Troupe both remember a provider's failure.
import { GROUP } from "../../../sandbox/telegram.ts";

/** Dollars for a million tokens. An answer of `PAID` comes to 0.5 + 0.25 + 0.5 dollars. */
const PRICE = { input: 1_000, output: 5_000, cacheRead: 250, cacheWrite: 0 };
export const PAID = { input: 1_500, cached: 1_000, output: 100 };
export const SCRIBE = "You copy texts.";

export function meteredProviders(baseUrl) {
  const provider = (...ids) => ({
    baseUrl,
    apiKey: "none",
    api: "openai-completions",
    models: ids.map((id) => ({
      id,
      name: id,
      cost: PRICE,
      contextWindow: 200_000,
      maxTokens: 4096,
      compat: { supportsUsageInStreaming: true },
    })),
  });
  return { metered: provider("paid", "limited", "spent"), locked: provider("shut") };
}

const team = (description, members, rest) => ({ description, coordination: "peer", members, ...rest });
const WITH_SPARE = { primary: "metered/spent", fallbacks: ["metered/paid"] };
const inStages = (...roles) => ({
  workflow: { max_attempts: 1, template: { stages: roles.map((role) => ({ name: role, role })) } },
});
const pair = (model) => ({ hand: { role: "Works", model }, scribe: { role: SCRIBE, tools: "none", model } });

export const UNATTENDED_TEAMS = {
  watch: team("Works at night", { hand: { role: "Watches", model: "metered/paid" } }),
  patient: team("Waits out a limit", pair("metered/limited"), inStages("hand", "scribe")),
  prepared: team("Has a spare model", pair(WITH_SPARE), inStages("hand", "scribe")),
  tireless: team(
    "Digs",
    { hand: { role: "Digs" } },
    { workflow: { max_attempts: 1, extend_on_progress: true } },
  ),
  keyless: team("Has a bad key", { hand: { role: "Knocks", model: "locked/shut" } }),
  hirers: team(
    "Hires on a spent model",
    { chief: { role: "Hires", model: { primary: "sandbox/planner", fallbacks: ["metered/paid"] } } },
    { coordination: "orchestrator", orchestrator: "chief", dynamic: { models: ["metered/spent"] } },
  ),
};

/** The suites keep it paused, but for its own tests. */
export const SCHEDULES = {
  nightly: {
    cron: "* * * * *",
    team: "watch",
    goal: "Count the sheep",
    to: `telegram:${GROUP}`,
    only_if: [process.execPath, "-e", "console.log(`The gate of ${process.env.TROUPE_SCHEDULE} is open`)"],
  },
};
