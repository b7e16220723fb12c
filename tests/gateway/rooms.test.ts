// dist/ in a real gateway with several agents and bots. The suites share it and run in this order.
import { after, afterEach, before } from "node:test";
import { handoffChainsSuite } from "./suites/handoff-chains.ts";
import { handoffHostSuite } from "./suites/handoff-host.ts";
import { ircTextSuite } from "./suites/irc-text.ts";
import { rightsSuite } from "./suites/rights.ts";
import { switchingChatsSuite } from "./suites/switching-chats.ts";
import { switchingRestartSuite } from "./suites/switching-restart.ts";
import { switchingTurnsSuite } from "./suites/switching-turns.ts";
import { tabSuite } from "./suites/tab.ts";
import { adviseTurnsSuite } from "./suites/turns-advise.ts";
import { orderedTurnsSuite } from "./suites/turns-ordered.ts";
import { singleTurnsSuite } from "./suites/turns-single.ts";
import { close, gateway, open } from "./support/rooms.ts";

before(open);
after(close);
afterEach((t) => {
  if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
});

adviseTurnsSuite();
orderedTurnsSuite();
singleTurnsSuite();
ircTextSuite();
switchingChatsSuite();
switchingTurnsSuite();
handoffChainsSuite();
handoffHostSuite();
tabSuite();
rightsSuite();
switchingRestartSuite();
