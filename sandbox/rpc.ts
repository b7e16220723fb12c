// A client for the gateway's WebSocket API, which is what webchat speaks.
import { randomUUID } from "node:crypto";
import { Journal, type WaitOptions } from "./journal.ts";
import { poll } from "./poll.ts";

export interface GatewayEvent {
  event: string;
  payload: Record<string, unknown>;
}

export interface ChatMessage {
  id?: string;
  role: string;
  text: string;
}

export interface Rpc {
  events: GatewayEvent[];
  call<T = unknown>(method: string, params?: object, options?: Pick<WaitOptions, "timeoutMs">): Promise<T>;
  /** A call that changes nothing, and is made again if the host asks for that. */
  read<T = unknown>(method: string, params: object): Promise<T>;
  /** Says something in webchat, slash commands included, and gives the final reply. */
  chat(session: string, message: string, options?: Pick<WaitOptions, "timeoutMs">): Promise<string>;
  history(session: string): Promise<ChatMessage[]>;
  /** The first message in the session's history that matches, past or future. */
  waitForMessage(
    session: string,
    matches: (message: ChatMessage) => unknown,
    options?: Pick<WaitOptions, "timeoutMs">,
  ): Promise<ChatMessage>;
  waitFor(matches: (event: GatewayEvent) => unknown, options?: WaitOptions): Promise<GatewayEvent>;
  /** Calls `listener` for each new event, until the returned function is called. */
  watch(listener: (event: GatewayEvent) => void): () => void;
  close(): void;
}

interface Reply {
  id: string;
  ok: boolean;
  payload?: unknown;
  error?: unknown;
}

interface WireMessage {
  __openclaw?: { id?: string };
  role: string;
  content?: string | { text?: string }[];
}

const PROTOCOL = 4;

export async function connect(
  { port, token }: { port: number; token: string },
  scopes = ["operator.admin"],
): Promise<Rpc> {
  const brief = (frame: object): string => JSON.stringify(frame).slice(0, 200);
  const events = new Journal<GatewayEvent>("the gateway's events", brief);
  const replies = new Journal<Reply>("the gateway's replies", brief);
  const closed = new AbortController();
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  socket.addEventListener("close", ({ code, reason }) =>
    closed.abort(`The socket closed (${code} ${reason})`),
  );
  socket.addEventListener("error", () => closed.abort("The socket failed"));
  socket.addEventListener("message", ({ data }) => {
    const frame = JSON.parse(data as string) as
      ({ type: "res" } & Reply) | ({ type: "event" } & GatewayEvent);
    if (frame.type === "res") replies.add(frame);
    else events.add({ event: frame.event, payload: frame.payload ?? {} });
  });

  const waitFor: Rpc["waitFor"] = (matches, options) =>
    events.waitFor(matches, { signal: closed.signal, ...options });

  async function call<T>(method: string, params: object = {}, options: WaitOptions = {}): Promise<T> {
    const id = randomUUID();
    socket.send(JSON.stringify({ type: "req", id, method, params }));
    const reply = await replies.waitFor((frame) => frame.id === id, { signal: closed.signal, ...options });
    if (!reply.ok) throw new Error(`${method} failed: ${JSON.stringify(reply.error)}`);
    return reply.payload as T;
  }

  // The host turns a read away when a session is written meanwhile.
  async function read<T>(method: string, params: object): Promise<T> {
    const attempt = (): Promise<T | undefined> =>
      call<T>(method, params).catch((error: Error) => {
        if (!/UNAVAILABLE.*Retry the request/.test(error.message)) throw error;
        return undefined;
      });
    return (await poll(attempt, (payload) => payload !== undefined))!;
  }

  async function chat(sessionKey: string, message: string, options?: WaitOptions): Promise<string> {
    const runId = randomUUID();
    await call("chat.send", { sessionKey, message, idempotencyKey: runId });
    const { payload } = await waitFor(
      ({ event, payload }) =>
        event === "chat" && payload.runId === runId && /^(final|error|aborted)$/.test(String(payload.state)),
      options,
    );
    if (payload.state !== "final") throw new Error(`The chat turn failed: ${JSON.stringify(payload)}`);
    return textOf(payload.message as WireMessage | undefined);
  }

  async function history(sessionKey: string): Promise<ChatMessage[]> {
    const { messages } = await read<{ messages: WireMessage[] }>("chat.history", { sessionKey });
    return messages.map((message) => ({
      id: message.__openclaw?.id,
      role: message.role,
      text: textOf(message),
    }));
  }

  // As the Control UI does: a plugin's post is announced only as a change, without its text.
  const waitForMessage: Rpc["waitForMessage"] = async (session, matches, options) => {
    await call("sessions.subscribe");
    for (;;) {
      const since = events.entries.length;
      const found = (await history(session)).find(matches);
      if (found) return found;
      await waitFor(({ event, payload }) => event.startsWith("session") && payload.sessionKey === session, {
        since,
        ...options,
      });
    }
  };

  await waitFor(({ event }) => event === "connect.challenge");
  await call("connect", {
    minProtocol: PROTOCOL,
    maxProtocol: PROTOCOL,
    role: "operator",
    scopes,
    auth: { token },
    client: { id: "gateway-client", mode: "backend", version: "1", platform: process.platform },
  });
  return {
    events: events.entries,
    call,
    read,
    chat,
    history,
    waitForMessage,
    waitFor,
    watch: (listener) => events.watch(listener),
    close: () => socket.close(),
  };
}

function textOf(message?: WireMessage): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");
}
