// Writes what a release promises into a folder. scripts/freeze runs it, and then has the database written.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { written } from "./facts.ts";
import { setUpHost } from "./receipt.ts";
import { EVERY_KEY } from "./surfaces/config.ts";
import { openSurfaces } from "./surfaces/index.ts";
import { HOST } from "./tour.ts";

const [folder] = process.argv.slice(2);
const write = (name, text) => writeFileSync(join(folder, name), text, { flag: "wx" });
const { surfaces, tour, scratch, close } = openSurfaces();
try {
  write(
    "tour.jsonl",
    tour()
      .steps.map(({ line }) => `${JSON.stringify(line)}\n`)
      .join(""),
  );
  write("openclaw.json", `${JSON.stringify(HOST)}\n`);
  write("set-up.json", `${JSON.stringify(setUpHost(scratch))}\n`);
  cpSync(EVERY_KEY, join(folder, "every-key"), { recursive: true });
  for (const [name, list] of Object.entries(surfaces)) write(`${name}.txt`, written(await list()));
} finally {
  close();
}
