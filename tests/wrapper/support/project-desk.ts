// The commands' desk, with teams that work in real repositories.
import { openDesk } from "./command-line.ts";
import { GIT_ENV, newRepository, writeFiles } from "./repository.ts";

const team = (projects, workflow = {}) => ({
  description: "Codes",
  coordination: "peer",
  members: { hand: { agent: "worker" } },
  projects,
  workflow,
});

export async function openProjectDesk(t) {
  const [shop, blog] = [newRepository(), newRepository()];
  const verify = [process.execPath, "-p", "'all is well'"];
  const sections = {
    projects: { shop: { path: shop.path, verify }, blog: { path: blog.path } },
    teams: {
      dev: team(["shop"]),
      both: team(["shop", "blog"]),
      gated: team(["shop"], { gates: { COMPLETED: { approver: "human" } } }),
      plain: team([]),
    },
  };
  const desk = await openDesk(t, { sections, env: GIT_ENV });

  /** Takes the next turn: writes these files in its worktree, and hands in. */
  async function handIn(files) {
    const turn = await desk.nextTurn();
    writeFiles(turn.launch.folder, files);
    await turn.report("COMPLETED", { result: "Written." });
  }

  /** Plays a run of `dev` up to its hand-over. */
  async function finish(files) {
    const { run_id } = await desk.start("dev", "Write");
    await handIn(files);
    return desk.command("watch", run_id, {});
  }

  return { ...desk, shop, blog, handIn, finish };
}
