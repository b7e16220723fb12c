import assert from "node:assert/strict";
import { Simulation } from "openclaw-troupe/harness";

const team = new Simulation("examples/pipeline.json"); // a path from the working folder, or a config object
const run = team.start("release", "Fix the login");
team.finish("release/builder", "A fix");
assert.deepEqual(team.awake(run), ["reviewer"]);
team.advance(24 * 3600 * 1000);
assert.notEqual(team.view({ of: "run", run }).status, "WORKING");
