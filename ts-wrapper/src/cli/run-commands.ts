// The commands about runs, in one module that the plugin's entry loads only when one is used.
export { backup } from "./backup.ts";
export { costs } from "./costs.ts";
export { diff } from "./diff.ts";
export { prune } from "./prune.ts";
export { listRuns } from "./run-list.ts";
export { run, watch } from "./run.ts";
export { schedules } from "./schedules.ts";
export { ship } from "./ship.ts";
export { show } from "./show.ts";
export { status } from "./status.ts";
export { team } from "./team.ts";
