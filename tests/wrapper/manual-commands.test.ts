// Each command in the manual goes through its real parser, and is run if it needs no gateway.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
// The host's own copy, which parses these commands.
import { Command } from "commander";
import { assertShows, commandsOn } from "./support/manual/commands.ts";
import { readersFolder, troupe } from "./support/manual/configs.ts";
import { checkManual, faultsAmong, fenced } from "./support/manual/pages.ts";
import { openEndedSample, openSample } from "./support/manual/sample.ts";
import { fakeHost, printed } from "./support/onboarding.ts";
import { newFolder, newRepository } from "./support/repository.ts";
import { importPlugins } from "../../ts-wrapper/src/cli/import.ts";
import { registerCli } from "../../ts-wrapper/src/host/cli/index.ts";
import fromSource from "../../ts-wrapper/src/host/from-source.js";

/** Commander's codes for a command that is right as far as it goes. */
const INCOMPLETE = [
  "commander.missingArgument",
  "commander.missingMandatoryOptionValue",
  "commander.optionMissingArgument",
  "commander.help",
];

/** Gives the command's name, arguments and options, and does not run it. Null if they are not all there. */
function parse({ words, isMention }) {
  const program = new Command().exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  const api = { registrationMode: "cli-metadata", registerCli: (register) => register({ program }) };
  // Only a copy that was installed from git has `build`.
  (words[0] === "build" ? fromSource.register : registerCli)(api);
  let parsed = null;
  for (const command of program.commands[0].commands) {
    command.action(() => {
      parsed = { name: command.name(), args: command.processedArgs, options: command.opts() };
    });
  }
  try {
    program.parse(["troupe", ...words], { from: "user" });
  } catch (error) {
    if (error.code !== "commander.helpDisplayed" && !(isMention && INCOMPLETE.includes(error.code)))
      throw error;
  }
  return parsed;
}

/** A reader who agrees to each question. A `--from` file that is no example is the page's own config. */
async function runOnboarding(t, page, { name, args, options }) {
  const host = fakeHost(t);
  const agreed = { ...options, yes: true };
  if (name === "init" && !args[0] && !options.from)
    return assert.match(await host.init(undefined, options), /research/);
  if (name === "init") {
    const from = options.from && resolve(readersFolder(), options.from);
    if (from && basename(options.from) === options.from)
      writeFileSync(from, page.blocks.find(({ kind }) => kind === "json").text);
    return host.init(args[0], { ...agreed, from }, newRepository().path);
  }
  await host.init("research");
  if (name === "setup") return host.setup(agreed);
  if (name === "doctor") return assert.match((await host.doctor(options)).text, /\b0 errors|"errors": ?0/);
  const file = { read: async () => ({ config: host.config, written: host.config }) };
  const { code } = await printed(() => importPlugins({ file, stateDir: host.stateDir }, agreed));
  assert.equal(code, 0);
}

let endedSample;

async function runOnState(t, { name, args, options }) {
  const desk = await (endedSample ??= openEndedSample(t));
  const given = name === "schedules" ? [{ action: args[0], name: args[1] }] : args;
  const all = [...given, { ...options, yes: true }];
  const { code, stderr } = await desk.launch(name === "runs" ? "listRuns" : name, all, { cwd: newFolder() })
    .ended;
  assert.ok(code === 0, stderr);
}

/** A refusal for the state of the run is no mistake in the manual. One for the command's words is. */
async function assertUnderstood(t, name, { words, isMention }) {
  const desk = await openSample(t);
  const origin = { agent: "main", channel: "telegram", conversation: "42", sender: "42", owner: true };
  const args = words.join(" ");
  const asked = () => desk.call({ type: "command", name, origin, authorized: true, args });
  const { error, code } = await (name === "team" ? desk.steer(args || "list") : asked());
  await desk.shutDown();
  if (!error) return;
  assert.ok(name === "team" && !error.includes("has no command"), error);
  const lacksArgument = isMention && (words.length === 1 || words.at(-1) === "remove");
  assert.ok(lacksArgument || code === "conflict" || code === "not_found", error);
}

const ONBOARDING = ["init", "setup", "doctor", "import"];
const ON_STATE = ["status", "runs", "show", "watch", "diff", "costs", "backup", "prune"];
const done = new Set();

checkManual(
  "each `openclaw troupe` command is accepted, and works if it needs no gateway",
  (page, t) =>
    faultsAmong(commandsOn(page, "openclaw troupe"), async (command) => {
      const parsed = parse(command);
      if (parsed?.name === "team") return assertUnderstood(t, "team", { ...command, words: parsed.args[0] });
      const key = JSON.stringify([parsed, parsed?.options.from && page.path]);
      if (!parsed || command.isUsage || done.has(key)) return;
      done.add(key);
      const { name, args } = parsed;
      if (ONBOARDING.includes(name)) await runOnboarding(t, page, parsed);
      else if (ON_STATE.includes(name) || (name === "schedules" && !["run", "resume"].includes(args[0])))
        await runOnState(t, parsed);
    }),
  [
    ["`openclaw troupe fly`", /unknown command 'fly'/],
    ["`openclaw troupe run --quickly`", /unknown option '--quickly'/],
    [fenced("sh", "cd shop && openclaw troupe ship > log"), /missing required argument 'run'/],
    [fenced("sh", "openclaw troupe run research two words"), /too many arguments/],
    ["`openclaw troupe init poetry`", /poetry/],
    ["`openclaw troupe prune --older-than soon`", /soon/],
    ["`openclaw troupe team fly r0001`", /has no command/],
  ],
);

checkManual(
  "each `/team` and `/agent` command is understood",
  async (page, t) => {
    const faultsOf = (name) =>
      faultsAmong(commandsOn(page, `/${name}`), (it) => assertUnderstood(t, name, it));
    return [...(await faultsOf("team")), ...(await faultsOf("agent"))];
  },
  [
    ["`/team fly`", /has no command/],
    ["`/team skip t0003 please`", /takes one task/],
    [fenced("chat", "/team pause"), /Say which run/],
    [fenced("chat", "/agent lsit"), /lsit/],
  ],
);

checkManual(
  "each `troupe` command runs, and prints what is shown",
  (page) =>
    faultsAmong(commandsOn(page, "troupe"), ({ words, isMention, shows }) => {
      // With `--help` last, the parser still refuses any word before it that it does not know.
      const { status, stdout, stderr } = troupe(isMention ? [...words, "--help"] : words, readersFolder());
      const hasFindings = status === 1 && words[0] === "rehearse";
      assert.ok(status === 0 || hasFindings, stderr);
      if (shows) assertShows(stderr + stdout, shows);
    }),
  [
    ["`troupe fly`", /unrecognized subcommand/],
    ["`troupe check --quickly`", /unexpected argument/],
    [fenced("sh", "dist/bin/troupe check nowhere.json"), /nowhere\.json: ./],
    [fenced("console", "$ troupe check examples/pipeline.json\nValid. Teams: other."), /did not match/],
  ],
);
