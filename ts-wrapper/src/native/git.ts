// Work in projects' repositories, which the addon does with the real git.
import type { JsonValue } from "./generated.ts";
import { loadAddon } from "./loader.ts";

interface Native {
  GitJob: new () => { run(folder: string, job: string): Promise<string>; cancel(): void };
}

/** Resolves to the job's report, also when `signal` has stopped it. `folder` is Troupe's state folder. */
export async function runGit(folder: string, job: JsonValue, signal: AbortSignal): Promise<JsonValue> {
  const native = new (loadAddon() as Native).GitJob();
  const cancel = (): void => native.cancel();
  signal.addEventListener("abort", cancel);
  try {
    return JSON.parse(await native.run(folder, JSON.stringify(job))) as JsonValue;
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}
