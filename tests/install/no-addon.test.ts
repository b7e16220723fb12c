// A package that was built for another platform.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stagedFor } from "../wrapper/support/packed.ts";
import { installed, say } from "./support/trial.ts";

const SAYS_HOW = /no native addon for \S+, only for plan9-mips\. To build it.*node scripts\/build\.ts/;

test("the gateway boots and chats on, and Troupe says how to build the addon", async (t) => {
  const gateway = await installed(t, stagedFor(t, "plan9-mips"), { switching: {}, turns: {}, handoff: {} });
  await gateway.start();
  await gateway.waitForLog(SAYS_HOW);
  assert.match(await say(gateway, "/team"), SAYS_HOW);
  assert.equal(await say(gateway, "ping"), "pong");
  for (const command of ["setup", "status", "doctor"]) {
    const { code, stdout, stderr } = await gateway.cli("troupe", command);
    assert.match((stdout + stderr).replace(/\s+/g, " "), SAYS_HOW, command);
    assert.notEqual(code, 0, command);
  }
});
