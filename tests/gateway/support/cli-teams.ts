// The shared gateway's team with a command-line member, whose program is a stand-in.
import { startStandIns } from "../../../sandbox/stand-ins.ts";

export const standIns = await startStandIns();

export const CLI_TEAMS = {
  mixed: {
    description: "Writes programs",
    coordination: "orchestrator",
    orchestrator: "boss",
    members: {
      boss: { role: "Plans and sums up" },
      coder: { role: "Writes code", cli: "claude", cli_options: standIns.options },
    },
  },
};
