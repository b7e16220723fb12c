// Runs a team through a throw-away real gateway. scripts/demo builds dist/ and then runs this.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Gateway } from "../sandbox/gateway.ts";
import { startModel } from "../sandbox/model.ts";
import { connect, type ChatMessage, type Rpc } from "../sandbox/rpc.ts";
import { messageOf } from "../ts-wrapper/src/base/util.ts";
import { shellWord } from "../ts-wrapper/src/cli/wording.ts";
import { Board } from "./demo-board.ts";
import { demoScript } from "./demo-model.ts";
import { HELP, readOptions, type Options } from "./demo-options.ts";

const ROOT = join(import.meta.dirname, "..");
const CHAT = "agent:main:main";
const FIRST_RUN = "r0001";
const ENDING = /^product \w+ (is complete|failed|was canceled)/;
const QUESTION = /\nReply with \/team answer (\w+) /;
/** A real model may be slow, and Troupe's own deadlines end a run that is stuck. */
const PATIENCE = { timeoutMs: 4 * 3_600_000 };
/** A real model acts on this machine, so it gets no shell, and no file outside its workspace. */
const TOOLS = {
  allow: ["read", "write", "edit", "troupe"],
  deny: ["exec", "process"],
  fs: { workspaceOnly: true },
  toolSearch: false,
};

async function prepare(gateway: Gateway, file: string): Promise<void> {
  console.log("Installing the plugin in a throw-away OpenClaw...");
  await gateway.install(join(ROOT, "dist"));
  const example = JSON.parse(readFileSync(join(ROOT, "examples", file), "utf8")) as {
    teams: object;
  };
  gateway.editConfig(({ plugins }) => Object.assign(plugins?.entries?.troupe ?? {}, { config: example }));

  console.log("\n$ openclaw troupe setup --yes");
  const { code, stdout, stderr } = await gateway.cli("troupe", "setup", "--yes");
  if (code !== 0) throw new Error(`Setup failed:\n${stdout}${stderr}`);
  console.log(`${stdout.trim()}\n\nStarting the gateway...`);
  await gateway.start();
}

/** Whether the run completed. */
async function runTeam(rpc: Rpc, stateDir: string, goal: string): Promise<boolean> {
  const request = `have the product team build ${goal}`;
  console.log(`\nyou:  ${request}`);
  console.log(`main: ${await rpc.chat(CHAT, request, PATIENCE)}`);
  if (!(await rpc.chat(CHAT, "/team status product")).includes(FIRST_RUN))
    throw new Error(
      "The model did not start a run. Leave out --tools, or try one that is better at calling them.",
    );

  const board = new Board(rpc, stateDir);
  const answered = new Set<string | undefined>();
  const isNews = ({ id, role, text }: ChatMessage): boolean =>
    role === "assistant" && (ENDING.test(text) || (QUESTION.test(text) && !answered.has(id)));
  for (;;) {
    const { id, text } = await rpc.waitForMessage(CHAT, isNews, PATIENCE);
    const ending = ENDING.exec(text)?.[1];
    if (ending) {
      await board.close();
      board.print(`Posted to the chat:\n\n${text}`);
      return ending === "is complete";
    }
    const answer = `/team answer ${QUESTION.exec(text)?.[1]} Use your own judgement.`;
    board.print(`${text}\n\nyou:  ${answer}`);
    answered.add(id);
    await rpc.chat(CHAT, answer);
  }
}

/** From the terminal, since a model that cannot call tools cannot start a run from a chat either. */
async function runStages(gateway: Gateway, run: string[], goal: string): Promise<boolean> {
  console.log(`\n$ openclaw troupe run ${run.map(shellWord).join(" ")} ${JSON.stringify(goal)}`);
  const { code, stdout, stderr } = await gateway.cliWith(PATIENCE, "troupe", "run", ...run, "--", goal);
  console.log(`${stderr}\n${stdout}`.trim());
  return code === 0;
}

async function demo(
  { goal, example, run }: Options,
  { url, id, apiKey }: NonNullable<Options["model"]>,
): Promise<boolean> {
  const gateway = await Gateway.create({ model: { url, apiKey, ids: [id] }, config: { tools: TOOLS } });
  try {
    await prepare(gateway, example);
    return await (run
      ? runStages(gateway, run, goal)
      : runTeam(await connect(gateway), gateway.stateDir, goal));
  } finally {
    await gateway.dispose();
  }
}

async function main(options: Options): Promise<boolean> {
  const { help, model } = options;
  if (help) {
    console.log(HELP);
    return true;
  }
  if (model) {
    console.log(`The model is ${model.id}, at ${new URL(model.url).origin}.\n`);
    return demo(options, model);
  }
  console.log("The gateway is real, but the model is a script. For a real one, see scripts/demo --help.\n");
  const scripted = await startModel(demoScript);
  return demo(options, { url: scripted.url, id: "scripted" }).finally(() => scripted.close());
}

try {
  process.exitCode = (await main(readOptions())) ? 0 : 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
