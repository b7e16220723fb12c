// Switching on the rooms' gateway. `code ...` goes to coder and `legal ...` to counsel.
import { maskOf } from "../../../sandbox/irc.ts";
import { USER } from "../../../sandbox/telegram.ts";

export const SWITCHING = {
  rules: [
    { id: "code", agent: "coder", prefix: ["code"], sticky: ["pair up"] },
    { id: "law", agent: "counsel", prefix: ["legal"] },
  ],
  allow: { counsel: [`telegram:${USER}`, `irc:${maskOf("bob")}`] },
};

/** For a switched agent to start. */
export const ERRANDS = {
  description: "Runs errands",
  coordination: "peer",
  members: { hand: { role: "Runs errands", agent: "counsel" } },
};
