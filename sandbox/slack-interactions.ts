// Slash commands and presses on the fake Slack, and the `response_url` by which a bot answers one.
import { randomUUID } from "node:crypto";
import type { Account, Person } from "./chat.ts";
import { escape, SlackError } from "./slack-content.ts";
import {
  appIdOf,
  idOf,
  TEAM,
  type Conversation,
  type Draft,
  type Message,
  type Workspace,
} from "./slack-workspace.ts";

const MAX_RESPONSES = 5;
const URL_LIFE_MS = 30 * 60_000;

export interface Response extends Draft {
  response_type?: string;
  replace_original?: boolean;
  delete_original?: boolean;
}

interface Source {
  account: Account;
  person: Person;
  conversation: Conversation;
  /** The message whose button was pressed. */
  pressed?: Message;
}

/** What Socket Mode sends. Its id is also the last part of the `response_url`. */
export interface Envelope {
  envelope_id: string;
  type: string;
  payload: object;
}

export class Interactions {
  readonly #byId = new Map<string, Source & { at: number; responses: number }>();
  readonly #workspace: Workspace;
  origin = "";

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  slash(source: Source, line: string): Envelope {
    const [, command, text = ""] = /^(\S+)\s*(.*)$/s.exec(line) ?? [];
    const { place, person } = source.conversation;
    return this.#begin(source, "slash_commands", {
      command,
      text: escape(text),
      team_id: TEAM,
      channel_id: place.id,
      channel_name: person ? "directmessage" : place.id.toLowerCase(),
      user_id: idOf(source.person),
      user_name: source.person,
    });
  }

  press(source: Source & { pressed: Message }, action: object): Envelope {
    const {
      pressed,
      person,
      conversation: { place },
    } = source;
    const is_ephemeral = pressed.post?.privateTo !== undefined;
    return this.#begin(source, "interactive", {
      type: "block_actions",
      team: { id: TEAM },
      user: { id: idOf(person), username: person, name: person, team_id: TEAM },
      channel: { id: place.id },
      container: {
        type: "message",
        channel_id: place.id,
        message_ts: pressed.ts,
        thread_ts: pressed.thread_ts,
        is_ephemeral,
      },
      ...(!is_ephemeral && { message: this.#workspace.messageJson(pressed) }),
      actions: [{ ...action, action_ts: String(Date.now() / 1000) }],
    });
  }

  /** A response to a press takes the place of the pressed message, unless it says otherwise or names its type. */
  respond(id: string, response: Response): void {
    const interaction = this.#byId.get(id);
    if (!interaction || Date.now() - interaction.at > URL_LIFE_MS) throw new SlackError("expired_url");
    if (++interaction.responses > MAX_RESPONSES) throw new SlackError("used_url");
    const { account, person, conversation, pressed } = interaction;
    const { response_type, replace_original = !response_type, delete_original } = response;
    if (pressed && delete_original) this.#workspace.delete(pressed, account);
    else if (pressed && replace_original) this.#workspace.edit(pressed, account, response);
    else
      this.#workspace.post(
        conversation,
        account,
        response,
        response_type === "in_channel" ? undefined : person,
      );
  }

  #begin(source: Source, type: string, details: object): Envelope {
    const id = randomUUID();
    this.#byId.set(id, { ...source, at: Date.now(), responses: 0 });
    const common = {
      api_app_id: appIdOf(source.account),
      trigger_id: id,
      response_url: `${this.origin}/respond/${id}`,
    };
    return { envelope_id: id, type, payload: { ...common, ...details } };
  }
}
