// Slash commands and presses on the fake Discord, and the ways in which a bot may answer one.
import { randomUUID } from "node:crypto";
import type { Account, Person } from "./chat.ts";
import { DiscordError, EPHEMERAL, type Draft } from "./discord-content.ts";
import { snowflake, type Channel, type Guild, type Message } from "./discord-guild.ts";
import { Journal } from "./journal.ts";

const TOKEN_LIFE_MS = 15 * 60_000;
const ANSWERS = { message: 4, deferredMessage: 5, deferredUpdate: 6, update: 7 };

export interface Command {
  name: string;
  options?: { name: string; type: number }[];
}

interface Source {
  account: Account;
  person: Person;
  channel: Channel;
  /** The message whose button was pressed. */
  pressed?: Message;
}

interface Interaction extends Source {
  at: number;
  isAcknowledged?: boolean;
  /** What `@original` stands for. */
  original?: Message;
  /** While the bot "is thinking", the flags that its answer will have. */
  deferredFlags?: number;
}

export class Interactions {
  readonly commands = new Journal<Command & { id: string; account: Account }>(
    "Discord's slash commands",
    ({ account, name }) => `${account} /${name}`,
  );
  readonly #byToken = new Map<string, Interaction>();
  readonly #guild: Guild;
  readonly #deadlineMs: number;

  constructor(guild: Guild, deadlineMs: number) {
    this.#guild = guild;
    this.#deadlineMs = deadlineMs;
  }

  /** Waits until the bot has registered the command, which it does some time after it connects. */
  async slash(source: Source, line: string): Promise<void> {
    const [, name, value] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
    const { id, options: [first] = [] } = await this.commands.waitFor(
      (command) => command.account === source.account && command.name === name,
    );
    const options = first && value ? [{ name: first.name, type: first.type, value }] : [];
    this.#begin(source, { type: 2, data: { id, type: 1, name, options } });
  }

  press(source: Source & { pressed: Message }, custom_id: string): void {
    const message = this.#guild.messageJson(source.pressed);
    this.#begin(source, { type: 3, message, data: { component_type: 2, custom_id } });
  }

  callback(token: string, { type, data = {} }: { type?: number; data?: Draft }): void {
    const interaction = this.#byToken.get(token);
    if (interaction?.isAcknowledged)
      throw new DiscordError(400, 40060, "Interaction has already been acknowledged.");
    if (!interaction || Date.now() - interaction.at > this.#deadlineMs)
      throw new DiscordError(404, 10062, "Unknown interaction");
    const { account, channel, person, pressed } = interaction;
    if (type === ANSWERS.message) interaction.original = this.#guild.post(channel, account, data, person);
    else if (type === ANSWERS.deferredMessage) interaction.deferredFlags = (data.flags ?? 0) & EPHEMERAL;
    else if (type === ANSWERS.deferredUpdate && pressed) interaction.original = pressed;
    else if (type === ANSWERS.update && pressed)
      interaction.original = this.#guild.edit(pressed, account, data);
    else throw new DiscordError(400, 50035, "Invalid Form Body");
    interaction.isAcknowledged = true;
  }

  /** The first one after a deferral takes the place of "is thinking", and is as private as that was. */
  followUp(token: string, draft: Draft): Message {
    const interaction = this.#acknowledged(token);
    const { channel, account, person, deferredFlags } = interaction;
    if (deferredFlags === undefined) return this.#guild.post(channel, account, draft, person);
    const flags = ((draft.flags ?? 0) & ~EPHEMERAL) | deferredFlags;
    interaction.original = this.#guild.post(channel, account, { ...draft, flags }, person);
    delete interaction.deferredFlags;
    return interaction.original;
  }

  edit(token: string, id: string, draft: Draft): Message {
    const { account, deferredFlags } = this.#acknowledged(token);
    if (id === "@original" && deferredFlags !== undefined) return this.followUp(token, draft);
    return this.#guild.edit(this.message(token, id), account, draft);
  }

  delete(token: string, id: string): void {
    const interaction = this.#acknowledged(token);
    if (id === "@original" && interaction.deferredFlags !== undefined) delete interaction.deferredFlags;
    else this.#guild.delete(this.message(token, id), interaction.account);
  }

  message(token: string, id: string): Message {
    const { original } = this.#acknowledged(token);
    return this.#guild.message(id === "@original" ? (original?.id ?? id) : id);
  }

  #acknowledged(token: string): Interaction {
    const interaction = this.#byToken.get(token);
    if (!interaction?.isAcknowledged) throw new DiscordError(404, 10015, "Unknown Webhook");
    if (Date.now() - interaction.at > TOKEN_LIFE_MS)
      throw new DiscordError(401, 50027, "Invalid Webhook Token");
    return interaction;
  }

  #begin(source: Source, details: object): void {
    const [guild, token] = [this.#guild, randomUUID()];
    const { account, channel, person } = source;
    const user = guild.people[person];
    this.#byToken.set(token, { ...source, at: Date.now() });
    guild.emit("dispatch", account, "INTERACTION_CREATE", {
      id: snowflake(),
      version: 1,
      token,
      application_id: guild.bots[account].id,
      channel_id: channel.place.id,
      channel: guild.channelJson(channel),
      ...(channel.recipient ? { user } : { guild_id: guild.id, member: guild.memberJson(user) }),
      ...details,
    });
  }
}
