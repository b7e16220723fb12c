import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { newFolder } from "./disk.ts";

const FIRST_FORMAT = `
  PRAGMA application_id = 0x54727065;
  PRAGMA user_version = 1;
  PRAGMA journal_mode = WAL;
  CREATE TABLE live (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
  CREATE TABLE archive (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
  CREATE TABLE activity (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, team TEXT NOT NULL, agent TEXT NOT NULL,
    kind TEXT NOT NULL, body TEXT NOT NULL
  );
  CREATE INDEX activity_by_team ON activity (team, id);
  CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
  INSERT INTO live SELECT kind, key, body FROM newest.live;
  INSERT INTO archive SELECT kind, key, body FROM newest.archive;
  INSERT INTO activity SELECT id, at, team, agent, kind, json_remove(body, '$.run') FROM newest.activity;`;

/** Rewrites a folder's database, which has no owner, so that the next one has every migration to do. */
export function toFirstFormat(folder) {
  const [file, draft] = ["troupe.sqlite", "first.db"].map((name) => join(folder, name));
  const database = new DatabaseSync(draft);
  database.prepare("ATTACH ? AS newest").run(file);
  database.exec(FIRST_FORMAT);
  database.close();
  renameSync(draft, file);
}

/** It looks at a copy, since SQLite tidies up what it opens. */
export function formatOf(folder) {
  const copy = newFolder();
  cpSync(folder, copy, { recursive: true });
  using database = new DatabaseSync(join(copy, "troupe.sqlite"));
  return database.prepare("PRAGMA user_version").get().user_version;
}
