// The `turns` section on the rooms' gateway. Each mode has rooms of its own.
export const TURN_ROOMS = {
  ordered: { telegram: -2001, irc: "#turns" },
  single: { telegram: -2002, irc: "#other" },
  advise: { telegram: -2003 },
  switched: { telegram: -2004 },
};

const { single, advise } = TURN_ROOMS;
const inMode = (mode, rooms) => Object.values(rooms).map((id) => [id, { mode }]);

export const TURNS = {
  channels: Object.values(TURN_ROOMS).flatMap((rooms) => Object.values(rooms).map(String)),
  companions: { main: { order: 1 }, rex: { order: 2 }, nova: { order: 3, topics: ["telescope"] } },
  mode: "ordered",
  rooms: Object.fromEntries([...inMode("single", single), ...inMode("advise", advise)]),
  // Longer than a test waits, so that no test passes by sitting out the cap.
  maxHoldMs: 240_000,
  // A busy machine can be this slow to hand a bot its copy.
  arrivalMs: 10_000,
};
