// One command, as `launch` in command-line.ts starts it.
import "./staged.ts";
import { action } from "../../../ts-wrapper/src/cli/terminal.ts";

// Loaded late, once staged.ts has told the loader where the addon is.
const { Config } = await import("../../../ts-wrapper/src/addon.ts");
const commands = await import("../../../ts-wrapper/src/cli/run-commands.ts");
const { sendUpkeep } = await import("../../../ts-wrapper/src/cli/upkeep.ts");
const { StateFolder } = await import("../../../ts-wrapper/src/state-folder.ts");

const { stateDir, host, url, name, args } = JSON.parse(process.argv[2]);
const folder = new StateFolder(stateDir, new Config(host, stateDir));

async function call(name, params) {
  const reply = await (await fetch(url, { method: "POST", body: JSON.stringify({ name, params }) })).json();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

const send = (request) => sendUpkeep(call, folder, request);
const leading = { run: [folder, call], watch: [folder, call], team: [call], prune: [folder, send] };
await action(async () =>
  commands[name](...(leading[name] ?? [folder]), ...args.map((arg) => arg ?? undefined)),
)();
