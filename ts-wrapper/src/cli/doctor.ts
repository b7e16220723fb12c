// `openclaw troupe doctor`: has the core examine the facts, and prints what it found.
import { encode } from "../native/addon.ts";
import type { DoctorCheck, DoctorReport } from "../native/generated.ts";
import { loadAddon } from "../native/loader.ts";
import { messageOf, troupeFolder } from "../base/util.ts";
import { folderFacts, isMet, projectFacts, type GatewayFacts, type Need } from "./doctor-facts.ts";
import { concealer } from "./doctor-secrets.ts";
import { print, printJson } from "./terminal.ts";
import { count } from "./wording.ts";

const MARGIN = 9;

export interface DoctorOptions {
  json?: boolean;
  strict?: boolean;
}

/** The host under examination. */
export interface Patient {
  stateDir: string;
  hostVersion: string;
  config(): Promise<{ config: object; faults: string[] }>;
  /** The models whose price it knows, as `provider/model`. */
  pricedModels?(config: object): string[];
  /** Never rejects. */
  gateway(): Promise<GatewayFacts>;
}

interface Native {
  machineNeeds(host: string, base: string): string;
  examine(host: string, base: string, folder: string, facts: string): string;
}

/** Gives the exit code. */
export async function doctor(patient: Patient, options: DoctorOptions): Promise<number> {
  const report = await diagnose(patient);
  if (options.json) printJson(report);
  else print(...linesOf(report));
  return report.errors > 0 || (options.strict && report.warnings > 0) ? 1 : 0;
}

async function diagnose(patient: Patient): Promise<DoctorReport> {
  const { config, faults } = await patient
    .config()
    .catch((error: unknown) => ({ config: {}, faults: [messageOf(error)] }));
  const report = addonFailure() ?? (await examine(patient, config, faults));
  const conceal = concealer(config, process.env);
  for (const problem of report.checks.flatMap(({ problems }) => problems)) {
    problem.message = conceal(problem.message);
    problem.fix = conceal(problem.fix);
  }
  return report;
}

/** The one check that the core cannot make, since the core is in the addon. */
function addonFailure(): DoctorReport | undefined {
  try {
    loadAddon();
    return undefined;
  } catch (error) {
    const message = `The addon cannot be loaded on ${process.platform}-${process.arch}, so Troupe cannot run and nothing else was checked.`;
    const problems = [{ severity: "error" as const, message, fix: messageOf(error) }];
    return {
      errors: 1,
      warnings: 0,
      checks: [{ id: "addon", title: "The addon for this platform", problems }],
      notes: [],
    };
  }
}

async function examine(patient: Patient, config: object, faults: string[]): Promise<DoctorReport> {
  const native = loadAddon() as Native;
  const { stateDir } = patient;
  let host = encode(config);
  let needs: Need[] = [];
  try {
    needs = JSON.parse(native.machineNeeds(host, stateDir)) as Need[];
  } catch (error) {
    faults = [...faults, messageOf(error)];
    host = "{}";
  }
  const gateway = await patient.gateway();
  const path = (gateway.state === "answering" ? gateway.path : process.env.PATH) ?? "";
  const facts = {
    host_version: patient.hostVersion,
    config_faults: faults,
    gateway,
    missing: needs.filter((need) => !isMet(need, stateDir, path)),
    priced_models: faults.length > 0 ? [] : patient.pricedModels?.(config),
    projects: projectFacts(host, stateDir, gateway),
    ...folderFacts(stateDir),
  };
  return JSON.parse(native.examine(host, stateDir, troupeFolder(stateDir), encode(facts))) as DoctorReport;
}

function linesOf({ checks, errors, warnings, notes }: DoctorReport): string[] {
  const total =
    errors + warnings > 0 ? `${count(errors, "error")}, ${count(warnings, "warning")}.` : "All is well.";
  return [...checks.flatMap(linesOfCheck), ...notes.map((note) => "note".padEnd(MARGIN) + note), "", total];
}

function linesOfCheck({ title, problems }: DoctorCheck): string[] {
  const worst = problems.find(({ severity }) => severity === "error") ?? problems[0];
  const details = problems.flatMap(({ message, fix }) => [`- ${message}`, `  Fix: ${fix}`]);
  const margin = " ".repeat(MARGIN);
  return [
    `${(worst?.severity ?? "ok").padEnd(margin.length)}${title}`,
    ...details.map((detail) => margin + detail.replaceAll("\n", `\n${margin}  `)),
  ];
}
