// What the commands say and do after they have written the config under a running gateway.
import assert from "node:assert/strict";
import { test } from "node:test";
import { awaitUptake } from "../../ts-wrapper/src/cli/uptake.ts";

const BUSY = "Plugin troupe still has active retained work; retry after the work finishes.";

/** The gateway has the config by itself after `looks`, or once a reload gets past the `refusals`. */
async function uptake(t, { looks = Infinity, refusals = [], follows = true, mends = true }) {
  let [said, reloads] = ["", 0];
  const write = t.mock.method(process.stderr, "write", (text) => (said += text));
  const gateway = {
    config: async () => ({ isCurrent: looks-- <= 0, follows }),
    async reloadTroupe() {
      if (reloads++ < refusals.length) throw new Error(refusals[reloads - 1]);
      if (mends) looks = 0;
    },
  };
  await awaitUptake(gateway, async () => {});
  write.mock.restore();
  return `${reloads} reloads: ${said}`;
}

test("the host's own reload is waited for, and not repeated", async (t) => {
  assert.equal(await uptake(t, { looks: 5 }), "0 reloads: The running gateway has this config.\n");
});

test("a reload that a turn is in the way of is tried again", async (t) => {
  assert.match(await uptake(t, { refusals: [BUSY, BUSY] }), /^3 reloads: Waiting .*\n.*has this config\.\n$/);
});

test("whatever else happens, the operator is told what to run", async (t) => {
  assert.match(await uptake(t, { refusals: Array(999).fill(BUSY) }), /still busy.*plugins reload troupe/);
  assert.match(await uptake(t, { follows: false }), /^0 reloads: .*gateway restart/);
  assert.match(await uptake(t, { mends: false }), /^1 reloads: .*gateway restart/);
  assert.match(await uptake(t, { refusals: ["unauthorized"] }), /^1 reloads: .*unauthorized.*troupe doctor/);
});
