// Lets the wrapper's sources run as they are, on the addon that was staged.
import { registerHooks } from "node:module";
import { join, resolve } from "node:path";

export const DIST = resolve(process.env.TROUPE_DIST || join(import.meta.dirname, "../../../dist"));

registerHooks({
  resolve: (name, context, next) => next(name === "./troupe.node" ? join(DIST, name) : name, context),
});
