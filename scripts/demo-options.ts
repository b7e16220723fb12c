// The demo's command line.
import { parseArgs } from "node:util";

const GOAL = "a to-do list app with a web page and a REST API";

export const HELP = `Usage: scripts/demo [--endpoint URL --model ID [--goal TEXT]]

Starts a throw-away OpenClaw gateway, has the team in examples/product.json build something, and shows
the task board as it moves. Your own OpenClaw state is not touched. The gateway, and any file that the
team writes, is deleted at the end. The exit code is 0 only if the run completes.

With no options the model is a script, so the demo needs no key and no network.

  --endpoint URL  an OpenAI-compatible endpoint, such as http://localhost:11434/v1
  --model ID      the model to use there; it must be able to call tools
  --goal TEXT     what to build (default: ${GOAL})
  -h, --help      show this

The endpoint's key, if it needs one, is read from TROUPE_DEMO_API_KEY. Agents cannot run commands, and
can read and write files only in their own workspace.`;

export interface Options {
  help: boolean;
  goal: string;
  /** Unset for the scripted model. */
  model?: { url: string; id: string; apiKey?: string };
}

/** Throws if the arguments make no sense. */
export function readOptions(): Options {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: { endpoint: text, model: text, goal: text, help: { type: "boolean", short: "h" } },
  });
  const { endpoint: url, model: id, goal, help = false } = values;
  if (help || [url, id, goal].every((value) => value === undefined)) return { help, goal: GOAL };
  if (!url || !id) throw new Error("Give both --endpoint and --model, or no option at all.");
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new Error(`--endpoint must be an http or https URL, not ${url}`);
  return {
    help,
    goal: goal || GOAL,
    model: { url, id, apiKey: process.env.TROUPE_DEMO_API_KEY || undefined },
  };
}
