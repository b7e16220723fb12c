// The figures that need a real gateway.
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
