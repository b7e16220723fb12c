// What differs between chat platforms, as the host's channel plugins serve them.
import { WEBCHAT } from "./inbound.ts";

/** How prose is spelled so that it is shown as written. `posts/as-written.ts` has each. */
export type Spelling = "broken-tags" | "entities" | "html" | "mrkdwn" | "verbatim" | "transcript";

export interface Platform {
  /** For a post. */
  spelling: Spelling;
  /** For the reply to a message, where the channel sends that another way. */
  replySpelling?: Spelling;
  /** The longest text of one post. Without it, the channel's plugin is asked. */
  postChars?: number;
  /** Whether Troupe splits a long text itself. */
  splits: boolean;
  /** How many buttons fit under a post. */
  buttons: number;
  edits: boolean;
  /** The largest file that a bot may upload. Without it, no file is sent. */
  fileBytes?: number;
  /** Where a bot's names come from. Other channels' probes name no bot, and some open a connection that people would see. */
  botNames?: "probe" | "nick";
  /** Whether commands are only ever plain text, with no menu in which two of one name would conflict. */
  lacksMenu?: boolean;
}

const MIB = 2 ** 20;
const OTHER: Platform = { spelling: "broken-tags", splits: true, buttons: 0, edits: false };
const WITHOUT_MENU: Platform = { ...OTHER, lacksMenu: true };

export const PLATFORMS: Readonly<Record<string, Platform>> = {
  telegram: {
    spelling: "html",
    postChars: 4000,
    splits: true,
    buttons: 25,
    edits: true,
    fileBytes: 50_000_000,
    botNames: "probe",
  },
  discord: {
    spelling: "verbatim",
    postChars: 2000,
    splits: true,
    buttons: 25,
    edits: true,
    fileBytes: 10 * MIB,
    botNames: "probe",
  },
  slack: {
    spelling: "mrkdwn",
    postChars: 4000,
    splits: true,
    buttons: 25,
    edits: true,
    fileBytes: 100 * MIB,
    botNames: "probe",
  },
  feishu: {
    spelling: "verbatim",
    postChars: 4000,
    splits: true,
    buttons: 0,
    edits: false,
    fileBytes: 30_000_000,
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
export function abilities(): object {
  return Object.fromEntries(
    [...Object.keys(PLATFORMS), "*"].map((channel) => {
      const { edits, buttons, postChars, fileBytes } = platformOf(channel);
      return [channel, { edits, buttons, postChars, fileBytes }];
    }),
  );
}
