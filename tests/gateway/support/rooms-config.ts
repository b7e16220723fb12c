// Troupe's config on the rooms' gateway.
import { ERRANDS, SWITCHING } from "./switching-config.ts";
import { TURNS } from "./turns-config.ts";

export const TROUPE = { switching: SWITCHING, turns: TURNS, teams: { errands: ERRANDS } };
