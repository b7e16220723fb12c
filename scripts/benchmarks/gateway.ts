// The figures that need a real gateway.
//
// Stages: one member and a model that answers at once, timed until the last turn's end is on disk. The baseline is a
// bare plugin that starts turns with the same briefings through the same host call. They take turns.
//
// Tasks: `POST /tools/invoke` on one gateway. Troupe syncs each write. Workboard, the host's bundled board, runs with
// `synchronous = NORMAL`, which does not.
import { addWorkboard, BOARD_TEAMS, measureBoards } from "./gateway/boards.ts";
import type { Figure } from "./figure.ts";
import { Rig } from "./gateway/rig.ts";
import { addDirectPlugin, measureStages, playStage, STAGE_TEAMS } from "./gateway/stages.ts";

export async function measureGateway(): Promise<Figure[]> {
  const rig = await Rig.create(playStage);
  try {
    await rig.setUp({ ...STAGE_TEAMS, ...BOARD_TEAMS });
    await rig.boot(addDirectPlugin);
    const stages = await measureStages(rig);
    // Only now, because Workboard's hooks would slow every turn, and so shrink Troupe's share.
    await rig.boot(addWorkboard);
    return [...stages, ...(await measureBoards(rig))];
  } finally {
    await rig.close();
  }
}
