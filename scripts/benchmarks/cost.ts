// The requests and characters that whole jobs cost, on a real gateway.
//
// It counts what the model's server receives: each message's text and tool calls, and the tool definitions as JSON.
// The stages have one-sentence roles and answers of 1,000 characters, and each gets all earlier results.
import type { Figure } from "./figure.ts";
import { JOB_TEAMS, measureJobs, playJob } from "./gateway/jobs.ts";
import { Rig } from "./gateway/rig.ts";

export async function measureCost(): Promise<Figure[]> {
  let marksPlanFinal = false;
  const rig = await Rig.create((request) => playJob(request, marksPlanFinal) ?? { fail: 400 });
  try {
    await rig.setUp(JOB_TEAMS);
    await rig.boot(() => {});
    return await measureJobs(rig, (isFinal) => (marksPlanFinal = isFinal));
  } finally {
    await rig.close();
  }
}
