// An engine with the teams, run and schedule that the manual's commands speak of.
import { openDesk } from "../command-line.ts";
import { GIT_ENV, newRepository, writeFiles } from "../repository.ts";

const STAGES = ["split", "find", "check", "answer"];
const team = (members, rest) => ({
  description: "Works",
  coordination: "peer",
  members,
  ...rest,
});

async function open(t, projects) {
  const template = { stages: STAGES.map((name) => ({ name, role: "lead" })) };
  const sections = {
    projects,
    teams: {
      research: team(
        { lead: { agent: "worker" } },
        { workflow: { template }, projects: Object.keys(projects) },
      ),
      product: team({ coder: { role: "Codes", cli: "claude" } }),
    },
    schedules: { digest: { cron: "0 9 1 1 *", team: "product", goal: "Sum up" } },
    switching: {},
  };
  const config = { agents: { entries: { main: {}, worker: {}, coder: {} } } };
  const desk = await openDesk(t, { sections, config, env: GIT_ENV });
  await desk.start("research", "Find out");
  return desk;
}

/** The run `r0001` of `research` is under way. */
export const openSample = (t) => open(t, {});

/** That run has changed a project and ended, and the gateway has stopped. */
export async function openEndedSample(t) {
  const desk = await open(t, { shop: { path: newRepository().path } });
  for (const stage of STAGES) {
    const turn = await desk.nextTurn();
    writeFiles(turn.launch.folder, { [stage]: "Done\n" });
    await turn.report("COMPLETED", { result: "Done." });
  }
  await desk.command("watch", "r0001", {});
  await desk.shutDown();
  return desk;
}
