// Troupe's config on the gateway that has all four platforms.
const oneStage = (description, stage) => ({
  description,
  coordination: "peer",
  // The platforms' runs go on side by side, and a test may hold its member's turn.
  members: { hand: { role: description, max_parallel: 64 } },
  workflow: { template: { stages: [{ name: "work", role: "hand", ...stage }] } },
});

const TEAMS = {
  errands: oneStage("Runs errands"),
  audit: oneStage("Adds up tables", { gate: { approver: "human" } }),
};

/** `rooms` has the ids of the rooms that take turns, by what is particular to them. */
export function troupeConfig({ single, ordered }) {
  return {
    teams: TEAMS,
    switching: { rules: [{ agent: "coder", prefix: ["code"] }] },
    handoff: {},
    turns: {
      mode: "single",
      channels: single,
      rooms: Object.fromEntries(ordered.map((id) => [id, { mode: "ordered" }])),
      companions: { main: { order: 1 }, rex: { order: 2 }, nova: { order: 3 } },
      followUpMs: 600_000,
      // Longer than a test waits, so that no test passes by sitting out the cap.
      maxHoldMs: 240_000,
      // A busy machine can be this slow to hand a bot its copy.
      arrivalMs: 60_000,
    },
  };
}
