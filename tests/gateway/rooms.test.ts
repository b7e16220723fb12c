// dist/ in a real gateway with several agents and bots. The suites share it and run in this order.
import { after, afterEach, before } from "node:test";
import { close, gateway, open } from "./support/rooms.ts";

before(open);
after(close);
afterEach((t) => {
  if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
});
