// The addon in a process of its own, which does as owner.ts says.
import { spawn } from "node:child_process";
import { flushCompileCache } from "node:module";
import { Engine } from "../../../ts-wrapper/src/addon.ts";
import { loadConfig } from "./config.ts";

// It will not live to do so at its exit.
flushCompileCache();

let engine;
const orders = {
  open: async (folder) => void (engine = await Engine.open(folder, loadConfig())),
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
