// Every surface that a release promises, by the name of its file.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { takeTour } from "../tour.ts";
import { c } from "./c.ts";
import { commands } from "./commands.ts";
import { config } from "./config.ts";
import { broadcast, simulate } from "./lines.ts";
import { rust } from "./rust.ts";
import { tools } from "./tools.ts";
import { node, protocol } from "./typescript.ts";

export const RELEASES = join(import.meta.dirname, "../../releases");

/** Each surface is listed when it is asked for. `close` removes the files that this took. */
export function openSurfaces() {
  const scratch = mkdtempSync(join(tmpdir(), "troupe-surfaces-"));
  let taken;
  const tour = () => (taken ??= takeTour(join(scratch, "state")));
  const surfaces = {
    broadcast: () => broadcast(tour(), scratch),
    c: () => c(),
    commands: () => commands(tour(), scratch),
    config: () => config(scratch),
    node,
    protocol,
    rust,
    simulate: () => simulate(tour()),
    tools: () => tools(tour()),
  };
  return { surfaces, tour, scratch, close: () => rmSync(scratch, { recursive: true }) };
}
