import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { boot, gateway, say } from "../support/world.ts";
import { SLOW } from "../support/slow.ts";

export function damageSuite() {
  describe("a damaged database", SLOW, () => {
    test("is reported in the chat and left alone, and the gateway runs on", async () => {
      const file = join(gateway.stateDir, "plugins", "troupe", "troupe.sqlite");
      await gateway.stop();
      writeFileSync(file, "This is not a database.");
      await boot();
      assert.match(await say("/team", /Troupe is not running/), /not a database\. It was left untouched/);
      await say("ping", /^pong/);
      assert.equal(readFileSync(file, "utf8"), "This is not a database.");
    });
  });
}
