// The demo's command line.
import { parseArgs } from "node:util";

const PRODUCT = "a to-do list app with a web page and a REST API";
const NOTE = "Explain in three sentences why bees matter to farmers.";
const TRIAGE = "Triage today's reports.";
const REPORTS = [
  "Checkout crashes, so none of our customers can pay.",
  "How do I change my profile picture?",
  "It would be nice to have a dark mode.",
  "The word Settings is misspelled in the menu.",
];

export const HELP = `Usage: scripts/demo [--endpoint URL --model ID [--tools | --triage] [--goal TEXT]]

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
  --triage        run examples/triage.json on four reports instead, to see whether the model can keep to
                  a JSON Schema
  --goal TEXT     what to write, or with --tools what to build
  -h, --help      show this

The endpoint's key, if it needs one, is read from TROUPE_DEMO_API_KEY. With --tools, agents cannot run
commands, and can read and write files only in their own workspace.`;

export interface Options {
  help: boolean;
  goal: string;
  /** The file in examples/. */
  example: string;
  /** The team and its options, for one that is run from the terminal. Unset if a chat starts it. */
  run?: string[];
  /** Unset for the scripted model. */
  model?: { url: string; id: string; apiKey?: string };
}

/** Throws if the arguments make no sense. */
export function readOptions(): Options {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values } = parseArgs({
    options: {
      endpoint: text,
      model: text,
      goal: text,
      tools: flag,
      triage: flag,
      help: { ...flag, short: "h" },
    },
  });
  const { endpoint: url, model: id, goal, tools = false, triage = false, help = false } = values;
  if (help || (!triage && [url, id, goal].every((value) => value === undefined)))
    return { help, goal: PRODUCT, example: "product.json" };
  if (tools && triage) throw new Error("Give --tools or --triage, not both.");
  if (!url || !id) throw new Error("Give both --endpoint and --model, or no option at all.");
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new Error(`--endpoint must be an http or https URL, not ${url}`);
  const model = { url, id, apiKey: process.env.TROUPE_DEMO_API_KEY || undefined };
  if (tools) return { help, model, goal: goal || PRODUCT, example: "product.json" };
  if (!triage) return { help, model, goal: goal || NOTE, example: "local.json", run: ["notes"] };
  const run = ["triage", "--input", `reports=${JSON.stringify(REPORTS)}`];
  return { help, model, goal: goal || TRIAGE, example: "triage.json", run };
}
