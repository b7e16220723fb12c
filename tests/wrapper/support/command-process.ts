// One command, as `launch` in command-line.ts starts it.
import "./staged.ts";
import { action } from "../../../ts-wrapper/src/cli/terminal.ts";
import { Config } from "../../../ts-wrapper/src/native/addon.ts";
import * as commands from "../../../ts-wrapper/src/cli/run-commands.ts";
import { sendUpkeep } from "../../../ts-wrapper/src/cli/upkeep.ts";
import { StateFolder } from "../../../ts-wrapper/src/native/state-folder.ts";

const { stateDir, host, url, name, args } = JSON.parse(process.argv[2]);
const folder = new StateFolder(stateDir, new Config(host, stateDir));

async function call(name, params) {
  const reply = await (await fetch(url, { method: "POST", body: JSON.stringify({ name, params }) })).json();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

const send = (request) => sendUpkeep(call, folder, request);
const leading = {
  run: [folder, call],
  watch: [folder, call],
  team: [folder, call],
  schedules: [folder, call],
  ship: [folder, call],
  prune: [folder, send],
};
await action(async () =>
  commands[name](...(leading[name] ?? [folder]), ...args.map((arg) => arg ?? undefined)),
)();
