// Lets the wrapper's sources run as they are, on the addon that was staged.
import { join, resolve } from "node:path";
import { lookIn } from "../../../ts-wrapper/src/native/loader.ts";

export const DIST = resolve(process.env.TROUPE_DIST || join(import.meta.dirname, "../../../dist"));

lookIn(DIST);
