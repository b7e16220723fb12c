// The receipt by which setup is undone, which users keep beside the database.
import "../wrapper/support/staged.ts";
import { Config } from "../../ts-wrapper/src/native/addon.ts";
import { HOST } from "./tour.ts";

/** A host that setup has been run on, with its receipt and what `--remove` makes of it. */
export function setUpHost(base) {
  const host = { ...HOST, tools: { allow: ["read"] } };
  const { config, receipt } = new Config(host, base).planSetup(undefined, "/srv/workspaces");
  return { config, receipt, removed: afterRemoval({ config, receipt }, base) };
}

export function afterRemoval({ config, receipt }, base) {
  return new Config(config, base).planRemoval(JSON.stringify(receipt)).config;
}
