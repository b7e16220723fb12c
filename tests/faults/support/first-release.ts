import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

const FIRST_RELEASE = join(import.meta.dirname, "../../releases/0.1.0/troupe.db");

/** Moves the rows of a folder that has no owner into 0.1.0's file, so that the next one has the whole upgrade to do. */
export function toFirstRelease(folder) {
  const [newest, first] = ["troupe.sqlite", "troupe.db"].map((name) => join(folder, name));
  copyFileSync(FIRST_RELEASE, first);
  const database = new DatabaseSync(first);
  database.prepare("ATTACH ? AS newest").run(newest);
  for (const table of ["live", "archive", "activity", "filings"])
    database.exec(`DELETE FROM main.${table}; INSERT INTO main.${table} SELECT * FROM newest.${table}`);
  database.close();
  rmSync(newest);
}
