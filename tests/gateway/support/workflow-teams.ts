// The shared gateway's teams whose workflows are graphs.
export const CLERK = "You fill in forms.";

/** Means something to a shell, to a template and to JSON, and must mean nothing to Troupe. */
export const ODD = `$(touch ran) \`touch ran\`; 'a' "b" \\n $HOME * {{ 7*7 }} é😀\nline two`;

const VENDORS = {
  type: "object",
  properties: { vendors: { type: "array", items: { type: "string" } } },
  required: ["vendors"],
};

const node = (code) => [process.execPath, "-e", code];

const TOTAL = `
  const { env } = process, fs = require("node:fs");
  const read = (name) => fs.readFileSync(env[name + "_FILE"], "utf8");
  fs.appendFileSync("seen.json", JSON.stringify({
    part: [env.TROUPE_INPUT_PART, read("TROUPE_INPUT_PART")],
    others: [env.TROUPE_INPUT_ABROAD, env.TROUPE_INPUT_COUNT, JSON.parse(env.TROUPE_INPUT_SIZES)],
    quotes: JSON.parse(read("TROUPE_STAGE_QUOTE")),
    hasCustoms: "TROUPE_STAGE_CUSTOMS" in env,
  }));
  console.error("A warning.");
  console.log("Three quotes in all.");`;

/** Says its name to the test, and runs until the test hangs up. */
const calling = (name) =>
  node(`require("node:net").connect(process.env.TROUPE_INPUT_PORT, "127.0.0.1").resume().write("${name}")`);

export const WORKFLOW_TEAMS = {
  buying: {
    description: "Compares vendors",
    coordination: "peer",
    members: { scout: { role: "Looks things up" }, buyer: { role: "Decides" } },
    workflow: {
      // With one attempt, an interruption that is taken for a failure ends the run.
      max_attempts: 1,
      inputs: {
        part: { description: "What to buy" },
        abroad: { description: "Ship it abroad", default: true },
        count: { description: "How many", default: 1 },
        sizes: { description: "Which sizes", default: [] },
      },
      template: {
        stages: [
          { name: "needs", role: "buyer", instructions: "Why {{ inputs.count + 1 }} of {{ inputs.part }}?" },
          { name: "market", role: "scout", depends_on: [] },
          { name: "pick", role: "scout", depends_on: ["needs", "market"], output: VENDORS },
          {
            name: "quote",
            role: "scout",
            for_each: "stages.pick.output.vendors",
            max_parallel: 2,
            instructions: "Ask <{{ item }}> for a price.",
          },
          { name: "customs", role: "scout", depends_on: ["pick"], when: "inputs.abroad" },
          { name: "total", role: "buyer", depends_on: ["quote", "customs"], run: node(TOTAL) },
          { name: "report", role: "buyer", gate: { approver: "human" } },
        ],
      },
    },
  },
  forms: {
    description: "Keeps to a schema",
    coordination: "peer",
    members: { typist: { role: "Types" }, clerk: { role: CLERK, tools: "none" } },
    workflow: {
      template: {
        stages: [
          { name: "type", role: "typist", output: VENDORS },
          { name: "copy", role: "clerk", output: VENDORS },
          {
            name: "show",
            run: node("console.log(JSON.parse(process.env.TROUPE_STAGE_COPY).vendors.join('+'))"),
          },
        ],
      },
    },
  },
  mailing: {
    description: "Only runs commands",
    coordination: "peer",
    members: { idle: { role: "Never has a turn", tools: "none" } },
    workflow: {
      inputs: { port: { description: "Where to call" } },
      template: {
        stages: [
          { name: "send", run: calling("send") },
          { name: "count", depends_on: [], run: calling("count"), repeatable: true },
        ],
      },
    },
  },
};
