// dist/ in a real gateway. Booting one is slow, so the suites share it and run in this order.
import { after, afterEach, before } from "node:test";
import { cliMembersSuite } from "./suites/cli-members.ts";
import { commandsSuite } from "./suites/commands.ts";
import { compactionSuite } from "./suites/compaction.ts";
import { costSuite } from "./suites/cost.ts";
import { damageSuite } from "./suites/damage.ts";
import { dynamicSuite } from "./suites/dynamic.ts";
import { gatesSuite } from "./suites/gates.ts";
import { importSuite } from "./suites/import.ts";
import { onboardingSuite } from "./suites/onboarding.ts";
import { orchestratorSuite } from "./suites/orchestrator.ts";
import { recoverySuite } from "./suites/recovery.ts";
import { reloadsSuite } from "./suites/reloads.ts";
import { removalSuite, setupSuite } from "./suites/setup.ts";
import { shapesSuite } from "./suites/shapes.ts";
import { steeringSuite } from "./suites/steering.ts";
import { teamFolderSuite, writeTeamFolder } from "./suites/team-folders.ts";
import { toollessSuite } from "./suites/toolless.ts";
import { wordsSuite } from "./suites/words.ts";
import { close, gateway, open } from "./support/world.ts";

before(writeTeamFolder);
before(open);
after(close);
afterEach((t) => {
  if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
});

setupSuite();
onboardingSuite();
orchestratorSuite();
shapesSuite();
steeringSuite();
wordsSuite();
toollessSuite();
costSuite();
gatesSuite();
cliMembersSuite();
dynamicSuite();
teamFolderSuite();
importSuite();
compactionSuite();
recoverySuite();
commandsSuite();
reloadsSuite();
removalSuite();
damageSuite();
