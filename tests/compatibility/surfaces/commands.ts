// `troupe`, `openclaw troupe` and the slash commands: their words, flags, JSON and exit codes.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { mock } from "node:test";
import { fakeHost, printed, withSections } from "../../wrapper/support/onboarding.ts";
import { DIST } from "../../wrapper/support/staged.ts";
import { importPlugins } from "../../../ts-wrapper/src/cli/import.ts";
import { registerCli } from "../../../ts-wrapper/src/host/cli/index.ts";
import { registerCommands } from "../../../ts-wrapper/src/host/hooks/commands.ts";
import { listed, shapeOf } from "../facts.ts";
import { HOST } from "../tour.ts";
import { EVERY_KEY } from "./config.ts";

/** The host's own copy of the library that it parses commands with. */
export const { Command } = createRequire(import.meta.resolve("openclaw/plugin-sdk/cli-argv"))("commander");

export async function commands(tour, scratch) {
  return [
    ...standalone(),
    ...commandFacts(hostProgram(tour.stateDir).commands[0], "openclaw troupe"),
    ...(await printedJson(tour, scratch)),
    ...(await doctorAndImport(scratch)),
    ...slashCommands(tour),
  ];
}

function standalone() {
  const troupe = (...args) => spawnSync(join(DIST, "bin/troupe"), args, { encoding: "utf8" });
  return [
    ...["check", "simulate"].flatMap((name) => helpFacts(troupe(name, "--help").stdout, `troupe ${name}`)),
    ...helpFacts(troupe("--help").stdout, "troupe"),
    `troupe check, valid, exits: ${troupe("check", join(EVERY_KEY, "config.json")).status}`,
    `troupe check, invalid, exits: ${troupe("check", join(EVERY_KEY, "role.md")).status}`,
  ];
}

export function helpFacts(help, name) {
  const usage = /^Usage: (.*)/m.exec(help)[1];
  const flags = [...help.matchAll(/^ +(?:(-\w), )?(--[\w-]+)( <)?/gm)];
  return [
    `${name} requires: ${listed(usage.match(/--[\w-]+|<\w+>/g) ?? [])}`,
    ...flags.flatMap(([, short, long, value]) => flagFacts(name, { short, long, required: value })),
  ];
}

function flagFacts(name, { short, long, required, defaultValue }) {
  return [
    `${name} ${long}: ${required ? "takes a value" : "switch"}`,
    ...(short ? [`${name} ${short}: ${long}`] : []),
    ...(defaultValue === undefined ? [] : [`${name} ${long} default: ${defaultValue}`]),
  ];
}

export function commandFacts({ registeredArguments, options, commands }, name) {
  const required = [
    ...registeredArguments.flatMap(({ required }, index) => (required ? [`argument ${index + 1}`] : [])),
    ...options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
  ];
  return [
    `${name} requires: ${listed(required)}`,
    ...registeredArguments.map(
      (it, index) => `${name} argument ${index + 1}: ${it.name()}${it.variadic ? "..." : ""}`,
    ),
    ...options.flatMap((option) => flagFacts(name, option)),
    ...commands.flatMap((command) => commandFacts(command, `${name} ${command.name()}`)),
  ];
}

function hostProgram(stateDir) {
  const program = new Command().exitOverride();
  const runtime = { state: { resolveStateDir: () => stateDir }, config: { current: () => HOST } };
  registerCli({ runtime, registerCli: (add) => add({ program }) });
  return program;
}

async function printedJson({ stateDir, runs }, scratch) {
  const ended = ["COMPLETED", "FAILED", "CANCELED"].map((status) =>
    runs.findLast((run) => run.status === status && !run.running),
  );
  const calls = [
    ["status", "status"],
    ["status TEAM", "status", "dev"],
    ["status RUN", "status", runs.find(({ team }) => team === "dev").id],
    ["runs", "runs", "--limit", "3"],
    ...ended.map(({ id }) => ["watch", "watch", id]),
    ["backup", "backup", join(scratch, "backup.db")],
    ["prune", "prune", "--older-than", "1d", "--dry-run"],
  ];
  const facts = [];
  const remarks = mock.method(process.stderr, "write", () => true);
  try {
    for (const [label, ...words] of calls) {
      const parse = () => hostProgram(stateDir).parseAsync(["troupe", ...words, "--json"], { from: "user" });
      const { text } = await printed(parse);
      if (!text)
        throw new Error(`${words.join(" ")} printed nothing: ${remarks.mock.calls.at(-1)?.arguments[0]}`);
      const json = JSON.parse(text);
      facts.push(
        ...jsonFacts(label, json),
        `openclaw troupe ${label}${json.status ? `, ${json.status},` : ""} exits: ${process.exitCode}`,
      );
    }
  } finally {
    process.exitCode = undefined;
    remarks.mock.restore();
  }
  return facts;
}

const jsonFacts = (label, json) => [...shapeOf(json, `openclaw troupe ${label} --json →`)];

async function doctorAndImport(scratch) {
  const cleanUps = [];
  const host = fakeHost({ after: (cleanUp) => cleanUps.push(cleanUp) }, withSections({ teams: { t: {} } }));
  const doctor = await host.doctor({ json: true }).finally(() => cleanUps.forEach((cleanUp) => cleanUp()));
  const report = JSON.parse(doctor.text);

  const [old, stateDir] = [join(import.meta.dirname, "../../import"), join(scratch, "old")];
  cpSync(join(old, "state"), stateDir, { recursive: true });
  const config = { plugins: { entries: JSON.parse(readFileSync(join(old, "entries.json"), "utf8")) } };
  const file = { read: async () => ({ config, written: config }) };
  const plan = await printed(() => importPlugins({ file, stateDir }, { json: true, dryRun: true }));
  return [
    ...jsonFacts("doctor", report),
    ...report.checks.map(({ id }) => `openclaw troupe doctor --json → checks[].id = ${id}`),
    `openclaw troupe doctor, with an error, exits: ${doctor.code}`,
    ...jsonFacts("import", JSON.parse(plan.text)),
  ];
}

/** The tour stops at a refusal, so each command that it wrote was taken. */
function slashCommands({ steps }) {
  const registered = [];
  const registerCommand = ({ name }) => registered.push(`/${name} is registered`);
  registerCommands({ pluginConfig: { switching: {} }, registerCommand }, true);
  const written = steps.flatMap(({ line }) => /^\/\w+( [a-z-]+)?/.exec(line.chat?.text)?.[0] ?? []);
  return [...registered, ...written];
}
