// A host that is only a config and a state folder, for the commands that need no gateway.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import "./staged.ts";
import { init } from "../../../ts-wrapper/src/cli/init.ts";
import { setup } from "../../../ts-wrapper/src/cli/setup.ts";
import { doctor } from "../../../ts-wrapper/src/cli/doctor.ts";

export const withSections = (config, rest) => ({ ...rest, plugins: { entries: { troupe: { config } } } });

/** Two agents, each with a Telegram bot. */
export const TWO_BOTS = {
  agents: { entries: { aria: { name: "Aria" }, bo: {} } },
  channels: { telegram: { accounts: { aria: {}, bo: {} } } },
  bindings: ["aria", "bo"].map((id) => ({ agentId: id, match: { channel: "telegram", accountId: id } })),
};

export function fakeHost(t, config = {}) {
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-onboarding-"));
  t.after(() => rmSync(stateDir, { recursive: true }));
  const file = {
    read: async () => ({ config: host.config, written: host.config }),
    write: async (written) => void ((host.config = written), host.writes++),
  };
  const patient = {
    stateDir,
    hostVersion: "2026.9.6",
    config: async () => ({ config: host.config, faults: [] }),
    gateway: async () => ({ state: "absent" }),
  };
  const host = {
    stateDir,
    config: structuredClone(config),
    writes: 0,
    sections: () => host.config.plugins.entries.troupe.config,
    init: async (starter, options = { yes: true }, folder = stateDir) =>
      (await printed(() => init(file, stateDir, starter, options, folder))).text,
    setup: async (options) => (await printed(() => setup(file, stateDir, options))).text,
    doctor: (options = {}, changes) => printed(() => doctor({ ...patient, ...changes }, options)),
    async problems(id, changes) {
      const { checks } = JSON.parse((await host.doctor({ json: true }, changes)).text);
      const { problems } = checks.find((check) => check.id === id);
      return problems.map(({ severity, message, fix }) => `${severity}: ${message} Fix: ${fix}`).join("\n");
    },
  };
  return host;
}

/** The test runner's own reports are buffers, and pass through. */
export async function printed(command) {
  const { write } = process.stdout;
  let text = "";
  process.stdout.write = (chunk, ...rest) =>
    typeof chunk === "string" ? Boolean((text += chunk)) : write.call(process.stdout, chunk, ...rest);
  try {
    return { code: await command(), text };
  } finally {
    process.stdout.write = write;
  }
}

/** Stands in for a terminal on which each question gets the next answer. */
export function terminal(t, ...answers) {
  const input = Object.assign(new PassThrough(), { isTTY: true });
  input.on("newListener", (event) => {
    if (event === "data" || event === "keypress") setImmediate(() => input.write(`${answers.shift()}\n`));
  });
  t.mock.getter(process, "stdin", () => input);
  return answers;
}
