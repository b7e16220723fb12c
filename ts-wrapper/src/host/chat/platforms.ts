// What differs between chat platforms, as the host's channel plugins serve them.
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Button } from "../../native/generated.ts";
import { settingOf, settingsOf, type Setting } from "./channel-settings.ts";
import { feishuWouldAuthorize } from "./feishu-rights.ts";
import { channelOf, WEBCHAT, type Inbound } from "./inbound.ts";

/** Begins each button's data. Of Telegram's 64 bytes the host takes 12, and a value may take 48. */
export const PRESS_NAMESPACE = "trp";

/** How prose is spelled so that it is shown as written. `posts/as-written.ts` has each. */
export type Spelling = "broken-tags" | "cards" | "entities" | "html" | "mrkdwn" | "verbatim" | "transcript";

export interface Platform {
  /** For a post. */
  spelling: Spelling;
  /** For the reply to a message, where the channel sends that another way. */
  replySpelling?: Spelling;
  /** The longest text of one post. Without it, the channel's plugin is asked. */
  postChars?: number;
  /** Whether Troupe splits a long text itself. */
  splits: boolean;
  /** After how many lines the host splits a command's reply. */
  replyLines?: number;
  /** How many buttons fit under a post. */
  buttons: number;
  /** Whether an account's settings let it show buttons in a chat. */
  allowsButtons?: (setting: Setting, conversation: string) => boolean;
  /** Whether the host hands a press to a plugin's handler. */
  reportsPresses?: boolean;
  /** Stands in for the channel's word on a sender's right to give commands, where only a command gets that. */
  wouldAuthorize?: (setting: Setting, message: Inbound) => boolean;
  /** How the host quotes a file that was replied to, where a bot may never have been given that file. */
  quotedFile?: RegExp;
  /** Whether the host says which message a person replied to. */
  replies?: boolean;
  edits: boolean;
  /** The key under the channel's `actions` that turns edits off. */
  editAction?: string;
  /** The longest text of an edit, where that is counted in bytes. */
  editBytes?: number;
  /** The largest file that a bot may upload. With 0, files are only named. */
  fileBytes: number;
  /** Where a bot's names come from. Other channels' probes name no bot, and some open a connection that people would see. */
  botNames?: "probe" | "nick";
  /**
   * How a mention reaches Troupe, where the host's flag cannot be taken at its word: as `@` and a name, with no
   * id and no reason for the flag, or as a bare nick.
   */
  mentions?: "by-label" | "by-nick";
  /** Whether the host takes every message in a thread for a reply to the thread's first. */
  repliesToRoot?: boolean;
  /** Whether a thread has an address of its own, which does not show its channel. */
  threadsAreChats?: boolean;
  /** Whether commands are only ever plain text, with no menu in which two of one name would conflict. */
  lacksMenu?: boolean;
}

const MIB = 2 ** 20;
const OTHER: Platform = { spelling: "broken-tags", splits: true, buttons: 0, edits: false, fileBytes: 0 };
const WITHOUT_MENU: Platform = { ...OTHER, lacksMenu: true };

export const PLATFORMS: Readonly<Record<string, Platform>> = {
  telegram: {
    spelling: "html",
    postChars: 4000,
    splits: true,
    buttons: 25,
    allowsButtons: allowsInlineButtons,
    reportsPresses: true,
    replies: true,
    edits: true,
    editAction: "editMessage",
    fileBytes: 50_000_000,
    botNames: "probe",
  },
  discord: {
    mentions: "by-label",
    spelling: "verbatim",
    postChars: 2000,
    splits: true,
    replyLines: 17,
    threadsAreChats: true,
    buttons: 25,
    allowsButtons: (setting) => setting("agentComponents", "enabled") !== false,
    reportsPresses: true,
    replies: true,
    edits: true,
    editAction: "messages",
    fileBytes: 10 * MIB,
    botNames: "probe",
  },
  slack: {
    repliesToRoot: true,
    spelling: "mrkdwn",
    postChars: 4000,
    splits: true,
    buttons: 25,
    reportsPresses: true,
    replies: true,
    edits: true,
    editAction: "messages",
    editBytes: 4000,
    fileBytes: 100 * MIB,
    botNames: "probe",
  },
  feishu: {
    spelling: "cards",
    postChars: 4000,
    splits: true,
    buttons: 20,
    wouldAuthorize: feishuWouldAuthorize,
    quotedFile: /^\[(?:file|image|media) message\]$/,
    replies: true,
    edits: true,
    fileBytes: 30 * MIB,
    botNames: "probe",
  },
  irc: {
    ...WITHOUT_MENU,
    spelling: "entities",
    // A reply is sent without being read as Markdown.
    replySpelling: "broken-tags",
    // Each post opens a connection of its own.
    splits: false,
    botNames: "nick",
    mentions: "by-nick",
  },
  [WEBCHAT]: { ...WITHOUT_MENU, spelling: "transcript", splits: false },
  signal: WITHOUT_MENU,
  whatsapp: WITHOUT_MENU,
  imessage: WITHOUT_MENU,
  matrix: WITHOUT_MENU,
  googlechat: WITHOUT_MENU,
  msteams: WITHOUT_MENU,
};

export function platformOf(channel = ""): Platform {
  return (Object.hasOwn(PLATFORMS, channel) && PLATFORMS[channel]) || OTHER;
}

export function channelsWhere(holds: (platform: Platform) => unknown): string[] {
  return Object.keys(PLATFORMS).filter((channel) => holds(platformOf(channel)));
}

/** What the core is told that the host can do, by channel. `*` stands for any other. */
export function abilities(cfg: OpenClawConfig): object {
  return Object.fromEntries(
    [...Object.keys(PLATFORMS), "*"].map((channel) => {
      const { buttons, postChars, fileBytes } = platformOf(channel);
      return [channel, { edits: mayEdit(cfg, channel), buttons, postChars, fileBytes }];
    }),
  );
}

export function mayEdit(cfg: OpenClawConfig, channel: string): boolean {
  const { edits, editAction = "" } = platformOf(channel);
  return edits && settingsOf(cfg, channel).every((setting) => setting("actions", editAction) !== false);
}

/** None if the chat could not pass a press on. */
export function shownButtons(
  cfg: OpenClawConfig,
  { channel, account, conversation }: { channel: string; account?: string; conversation: string },
  buttons: Button[],
): Button[] {
  const { allowsButtons, buttons: room } = platformOf(channel);
  const isAllowed = allowsButtons?.(settingOf(cfg, channel, account), conversation) ?? true;
  return isAllowed ? buttons.slice(0, room) : [];
}

/** Whether the channel would let the sender of this message give commands. */
export function channelAuthorizes(cfg: OpenClawConfig, message: Inbound): boolean {
  const channel = channelOf(message);
  const { wouldAuthorize } = platformOf(channel);
  return (
    message.CommandAuthorized ||
    (wouldAuthorize?.(settingOf(cfg, channel, message.AccountId), message) ?? false)
  );
}

function allowsInlineButtons(setting: Setting, conversation: string): boolean {
  const list = setting("capabilities");
  if (Array.isArray(list))
    return list.length === 0 || list.some((name) => /^inlinebuttons$/i.test(`${name}`));
  const scope = setting("capabilities", "inlineButtons");
  // Only a group's id is negative.
  return scope !== "off" && scope !== (/(^|:)-\d/.test(conversation) ? "dm" : "group");
}
