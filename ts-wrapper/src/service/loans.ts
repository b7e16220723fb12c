// Lends a turn its run's attachments. Few members can read Troupe's own copies, and none should change them, so
// each turn gets copies where it can read, which go when it ends.
import { constants, copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { processWide } from "../base/shared.ts";
import { messageOf } from "../base/util.ts";
import type { Reply } from "../native/addon.ts";
import type { Attached, JsonValue, Origin } from "../native/generated.ts";
import type { EffectOf, Report } from "./ports.ts";
import { NOTHING } from "./usage.ts";

type Wake = EffectOf<"wake">;

/** A folder that one member can read. */
export interface Shelf {
  /** As the member sees it. */
  folder: string;
  put(name: string, source: string): Promise<void>;
  clear(): Promise<void>;
}

export type OpenShelf = () => Shelf | Promise<Shelf>;

interface Loan {
  open: OpenShelf;
  shelf?: Promise<Shelf>;
  returned: Promise<void>;
}

/** By session. */
const loans = processWide("loans", () => new Map<string, Loan>());

/** `seenAs` is its path in a sandbox. */
export function localShelf(folder: string, seenAs = folder): Shelf {
  return {
    folder: seenAs,
    async put(name, source) {
      await mkdir(folder, { recursive: true });
      await rm(join(folder, name), { force: true });
      // No hard link, since the host's `read` refuses a file that has one.
      await copyFile(source, join(folder, name), constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    },
    clear: () => rm(folder, { recursive: true, force: true }),
  };
}

/** Runs a turn whose prompt names the shelf. The shelf is opened only if there is something to put on it. */
export async function withLoan(
  wake: Wake,
  open: OpenShelf,
  run: (wake: Wake) => Promise<Report<"turn_ended">>,
): Promise<Report<"turn_ended">> {
  const [before, { promise: returned, resolve }] = [loans.get(wake.session), Promise.withResolvers<void>()];
  const loan: Loan = { open, returned };
  loans.set(wake.session, loan);
  try {
    // A turn that was stopped a moment ago has the same shelf, and is about to clear it.
    if (before?.shelf) await before.returned;
    const attached = wake.launch?.attached;
    if (!attached) return await run(wake);
    const folder = await lend(loan, attached).catch((error: unknown) => new Error(messageOf(error)));
    if (folder instanceof Error)
      return {
        outcome: "error",
        text: `the attachments could not be given to it: ${folder.message}`,
        ...NOTHING,
      };
    const moved = (text: string): string => text.replaceAll(attached.folder, () => folder);
    return await run({ ...wake, system: moved(wake.system), message: moved(wake.message) });
  } finally {
    if (loans.get(wake.session) === loan) loans.delete(wake.session);
    await loan.shelf?.then((shelf) => shelf.clear()).catch(() => undefined);
    resolve();
  }
}

/** A reply may tell a member of files that the requester has attached since its turn began. */
export async function withLentFiles({ session = "" }: Origin, reply: Reply): Promise<Reply> {
  const loan = loans.get(session);
  if (!loan || !Array.isArray(reply.unread)) return reply;
  const unread = [];
  for (const item of reply.unread as { attached?: Attached }[]) {
    const { attached } = item;
    const place =
      attached &&
      (await lend(loan, attached).then(
        (folder) => ({ folder }),
        (error: unknown) => ({ unavailable: messageOf(error) }),
      ));
    unread.push(attached ? { ...item, attached: { ...place, files: attached.files } } : item);
  }
  return { ...reply, unread: unread as JsonValue };
}

async function lend(loan: Loan, { folder, files }: Attached): Promise<string> {
  const shelf = await (loan.shelf ??= Promise.resolve().then(loan.open));
  for (const name of files) await shelf.put(name, join(folder, name));
  return shelf.folder;
}
