// Sends `/team`'s words to the gateway as the operator.
import { messageOf } from "../base/util.ts";
import { refuseAgents } from "./operator-only.ts";
import type { Call } from "./run.ts";
import { inTerminalWords } from "./wording.ts";

/** Gives the reply, in the terminal's words. Throws a refusal. */
export async function steer(call: Call, words: string): Promise<string> {
  refuseAgents();
  const { text = "" } = await call("troupe.team", { words }).catch((error: unknown) => {
    throw new Error(inTerminalWords(messageOf(error)));
  });
  return inTerminalWords(text);
}
