// The demo's command line.
import { parseArgs } from "node:util";

const PRODUCT = "a to-do list app with a web page and a REST API";
const NOTE = "Explain in three sentences why bees matter to farmers.";

export const HELP = `Usage: scripts/demo [--endpoint URL --model ID [--tools] [--goal TEXT]]

Starts a throw-away OpenClaw gateway and runs a team in it. Your own OpenClaw state is not touched. The
gateway, and any file that the team writes, is deleted at the end. The exit code is 0 only if the run
completes.

With no options the model is a script, so the demo needs no key and no network. The team in
examples/product.json builds something, and the task board is shown as it moves.

With a real model, the two stages of examples/local.json write a short text. They use no tools, so a small
local model will do.

  --endpoint URL  an OpenAI-compatible endpoint, such as http://localhost:11434/v1 for Ollama
  --model ID      the model to use there
  --tools         run the product team instead, for a model that is good at calling tools
  --goal TEXT     what to write, or with --tools what to build
  -h, --help      show this

The endpoint's key, if it needs one, is read from TROUPE_DEMO_API_KEY. With --tools, agents cannot run
commands, and can read and write files only in their own workspace.`;

export interface Options {
  help: boolean;
  goal: string;
  usesTools: boolean;
  /** Unset for the scripted model. */
  model?: { url: string; id: string; apiKey?: string };
}

/** Throws if the arguments make no sense. */
export function readOptions(): Options {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values } = parseArgs({
    options: { endpoint: text, model: text, goal: text, tools: flag, help: { ...flag, short: "h" } },
  });
  const { endpoint: url, model: id, goal, tools = false, help = false } = values;
  if (help || [url, id, goal].every((value) => value === undefined))
    return { help, goal: PRODUCT, usesTools: true };
  if (!url || !id) throw new Error("Give both --endpoint and --model, or no option at all.");
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new Error(`--endpoint must be an http or https URL, not ${url}`);
  return {
    help,
    goal: goal || (tools ? PRODUCT : NOTE),
    usesTools: tools,
    model: { url, id, apiKey: process.env.TROUPE_DEMO_API_KEY || undefined },
  };
}
