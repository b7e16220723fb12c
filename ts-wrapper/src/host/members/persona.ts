// Who an agent is. The host leaves these files out of a subagent session, in which Troupe's turns run.
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";

const FILES = ["SOUL.md", "IDENTITY.md"];
/** A sandboxed agent may write these files, so a link must not bring in another, nor a pipe hold up the turn. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Each of the files that the workspace has, under a heading. Empty if it has none. */
export async function personaIn(workspace: string, maxChars: number): Promise<string> {
  const sections = await Promise.all(
    FILES.map(async (name) => {
      const text = await start(join(workspace, name), maxChars).catch(() => "");
      return text && `## Your ${name}\n${text}\n\n`;
    }),
  );
  return sections.join("");
}

async function start(path: string, maxChars: number): Promise<string> {
  await using file = await open(path, FLAGS);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(4 * maxChars) });
  return buffer.toString("utf8", 0, bytesRead).trim().slice(0, maxChars).toWellFormed();
}
