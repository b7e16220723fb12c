// Troupe's config on the rooms' gateway.
import { ERRANDS, SWITCHING } from "./switching-config.ts";
import { TURNS } from "./turns-config.ts";

export const MAX_HOPS = 3;

const REPORTS = {
  ...ERRANDS,
  description: "Writes reports",
  workflow: { gates: { COMPLETED: { approver: "human" } } },
};

export const TROUPE = {
  switching: SWITCHING,
  turns: TURNS,
  handoff: { maxHops: MAX_HOPS },
  teams: { errands: ERRANDS, reports: REPORTS },
};
