// The addon in a process of its own, which does as owner.ts says.
import { spawn } from "node:child_process";
import { flushCompileCache } from "node:module";
import { Config, Engine } from "../../../ts-wrapper/src/native/addon.ts";
import { loadConfig } from "./config.ts";

// It will not live to do so at its exit.
flushCompileCache();

let config, engine;
const orders = {
  configure: (host) => void (config = new Config(host, "/")),
  setVariable: (variables) => void Object.assign(process.env, variables),
  open: async (folder) => void (engine = await Engine.open(folder, config ?? loadConfig())),
  call: (request) => engine.call(request),
  poll: () => engine.poll(),
  close: () => engine.close(),
  spawn: ([program, ...args]) => spawn(program, args, { detached: true, stdio: "ignore" }).pid,
};

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, order, argument }) => {
  try {
    process.send({ id, value: await orders[order](argument) });
  } catch (error) {
    process.send({ id, error: error.message });
  }
});
