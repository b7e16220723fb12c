// The part of hand-offs in the one crash that the rooms' gateway has.
import assert from "node:assert/strict";
import { block } from "./echo.ts";
import { handed, ring, send, steps, watch } from "./handoffs.ts";
import { called } from "./rooms.ts";

/** Resolves while the second receiver of a ring is at work. Call `release` once the gateway is down. */
export async function chainToInterrupt(t) {
  const [topic, task] = [watch({ topic: 60 }), "outlive the outage"];
  ring(t, task, "rex", "nova");
  const release = block(t, handed("nova", task));
  topic.begin(t, "Begin a long errand", send("rex", task));
  await Promise.all([called(handed("nova", task)), topic.posted("Passed on.")]);
  await topic.posted("[ACK]", "nova");
  // The post has to be recorded as sent, or the next start may repeat it.
  await topic.drain();

  async function check() {
    await topic.posted("[ERROR]");
    const hops = [
      "aria [HANDOFF]",
      "rex [ACK]",
      "rex [HANDOFF]",
      "nova [ACK]",
      "nova [HANDOFF]",
      "rex [ACK]",
    ];
    assert.deepEqual(topic.receipts(), [...hops, "rex [ERROR]"]);
  }
  return { release: () => release(steps(send("rex", task))), check };
}
