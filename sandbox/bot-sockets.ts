// The websockets over which a fake platform sends its bots their events.
import type { WebSocket } from "ws";
import { ACCOUNTS, type Account } from "./chat.ts";
import { Journal } from "./journal.ts";

export class BotSockets {
  readonly #open = new Map<Account, WebSocket>();
  readonly #arrivals: Journal<Account>;

  constructor(platform: string) {
    this.#arrivals = new Journal<Account>(`the bots that connected to ${platform}`, String);
  }

  add(account: Account, socket: WebSocket): void {
    this.#open.set(account, socket);
    socket.on("close", () => {
      if (this.#open.get(account) === socket) this.#open.delete(account);
    });
    this.#arrivals.add(account);
  }

  /** A bot that is not connected misses it. */
  send(account: Account, packet: object): void {
    this.#open.get(account)?.send(JSON.stringify(packet));
  }

  async waitForAll(): Promise<void> {
    await this.#arrivals.waitFor(() => ACCOUNTS.every((account) => this.#open.has(account)));
  }

  close(): void {
    for (const socket of this.#open.values()) socket.terminate();
  }
}
