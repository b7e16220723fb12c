// Notes the files that people send, and gives them to the calls of that person's turns in that chat.
import { basename, dirname, extname, isAbsolute, join } from "node:path";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { processWide } from "../../base/shared.ts";
import { remember } from "../../base/util.ts";
import type { Reply } from "../../native/addon.ts";
import type { Attachment, Origin } from "../../native/generated.ts";
import { WEBCHAT, type Inbound } from "./inbound.ts";
import { chatKey } from "./origin.ts";
import { platformOf } from "./platforms.ts";
import {
  addMessage,
  beginTurn,
  newTrail,
  offerNow,
  offerToTurn,
  type Offer,
  type Trail,
} from "./recent-files.ts";
import { asShown } from "./switched-context.ts";

interface Media {
  path?: string;
  kind?: string;
  transcribed?: boolean;
  workspaceDir?: string;
}

const PEOPLE = 2_000;
const FILES = 10_000;
/** The host saves a file as `<its name>---<UUID>.<extension>`, or with no name as `<UUID>.<extension>`. */
const STORED_AS = /(?:^|---)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?=\.[^.]*$|$)/i;

const NOT_GIVEN =
  "Nothing was started: the message replies to a file that the chat did not pass to this bot. Ask the person to " +
  "send the file in a direct chat, or in a group that needs no mention. If the work does not need it, call again.";

const trails = processWide("recent-files", () => new Map<string, Trail>());

/** By path. Only `reply_dispatch` is told them, and on Slack the path has no trace of the name. */
const names = processWide("file-names", () => new Map<string, string>());

export function noteFileNames({ media = [] }: Inbound): void {
  for (const { path, fileName } of media) if (path && fileName) remember(names, path, fileName, FILES);
}

/** Unlike `reply_dispatch`, this hook changes nothing by being there, and fires once for a message that is switched. */
export function registerAttachments(api: OpenClawPluginApi): void {
  api.on("message_received", (event, { channelId: channel, accountId: account, conversationId }) => {
    const { sessionKey: session, senderId: sender, messageId: id, replyToId: replyTo } = event;
    const key = keyOf({ agent: "", session, channel, account, conversation: conversationId, sender });
    if (!key) return;
    const stateDir = api.runtime.state.resolveStateDir();
    const files = (event.media ?? []).flatMap((media) => attachmentOf(media, stateDir) ?? []);
    const quotesFile = platformOf(channel).quotedFile?.test(event.replyToBody ?? "") === true;
    const trail = trails.get(key) ?? (files.length > 0 || quotesFile ? newTrail() : undefined);
    if (!trail) return;
    trail.lacksFile = quotesFile && !trail.entries.some((sent) => sent.id === replyTo);
    // Slack names the thread that a reply is going to open.
    const thread = event.threadId?.toString() === id ? undefined : event.threadId?.toString();
    addMessage(trail, {
      id,
      thread,
      replyTo,
      hasWords: hasWords(event.content),
      files,
      at: performance.now(),
    });
    remember(trails, key, trail, PEOPLE);
  });
}

/** The host makes a turn's tools as the turn begins. */
export function noteTurnStart(origin: Origin, config: OpenClawConfig | undefined): void {
  const key = keyOf(origin);
  if (!key) return;
  const { mode = "steer", byChannel } = config?.messages?.queue ?? {};
  const isSteered =
    ((byChannel as Record<string, string> | undefined)?.[origin.channel ?? ""] ?? mode) === "steer";
  const trail = trails.get(key) ?? newTrail();
  beginTurn(trail, { thread: origin.thread, at: performance.now(), isSteered });
  remember(trails, key, trail, PEOPLE);
}

export function filesOfTurn(origin: Origin): Offer | undefined {
  const trail = trails.get(keyOf(origin) ?? "");
  return trail && offerToTurn(trail, origin.thread);
}

export function filesOfMessage(origin: Origin): Offer | undefined {
  const trail = trails.get(keyOf(origin) ?? "");
  return trail && offerNow(trail, origin.thread, performance.now());
}

/** Makes a call with some files. The engine knows which calls pass them on, and ignores them in the rest. */
export async function passingOn(
  offer: Offer | undefined,
  call: (attachments?: Attachment[]) => Promise<Reply>,
  isPassedOn = (reply: Reply): boolean => reply.attached !== undefined,
): Promise<Reply> {
  const reply = await call(offer?.files.map(({ path, name }) => ({ path, name: names.get(path) ?? name })));
  if (isPassedOn(reply) || reply.code === "attachment") offer?.take();
  return reply;
}

/** Refuses work that would begin without the file that its request replied to. Only once, since it may not need it. */
export function missingFile(origin: Origin): Reply | undefined {
  const trail = trails.get(keyOf(origin) ?? "");
  if (!trail?.lacksFile) return undefined;
  trail.lacksFile = false;
  return { error: NOT_GIVEN, code: "attachment" };
}

/** Not by session, which several chats may share, and which switching changes. Webchat has nothing else. */
function keyOf(origin: Origin): string | undefined {
  const { channel, account = "default", conversation, sender } = origin;
  if (channel === WEBCHAT)
    return origin.session && JSON.stringify([WEBCHAT, asShown(origin).session, sender]);
  // A command has a Slack id in lower case, and its message has it in upper case.
  return conversation && sender
    ? JSON.stringify([chatKey({ channel, account, conversation }), sender.toLowerCase()])
    : undefined;
}

/** Some channels put a placeholder such as `<media:document>` where a message has no text. */
function hasWords(content: string): boolean {
  return content.replace(/<media:\w+>( \(\d+ \w+\))?/g, "").trim() !== "";
}

function attachmentOf(media: Media, stateDir: string): Attachment | undefined {
  // A voice message that the host has put into words is the request itself.
  const path = media.kind === "sticker" || media.transcribed ? undefined : pathOf(media, stateDir);
  if (!path) return undefined;
  const name = basename(path).replace(STORED_AS, "");
  return { path, name: name === extname(path) ? `${media.kind ?? "file"}${name}` : name };
}

/** Always the host's own file. In a workspace, a model could have put a link in place of the copy. */
function pathOf({ path, workspaceDir }: Media, stateDir: string): string | undefined {
  if (!path) return undefined;
  if (isAbsolute(path) && (!workspaceDir || workspaceDir === dirname(path))) return path;
  return join(stateDir, "media", "inbound", basename(path).replace(/^input-/, ""));
}
