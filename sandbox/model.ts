// A scripted OpenAI-compatible model: a function decides each step, and every request is logged.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { Journal, type WaitOptions } from "./journal.ts";
import { sendJson, serve } from "./serve.ts";

export interface Tool {
  name: string;
  description?: string;
  parameters?: Record<string, unknown>;
}

export interface Message {
  role: string;
  text: string;
  /** As `data:` URLs. */
  images: string[];
}

export interface ModelRequest {
  model: string;
  system: string;
  tools: Tool[];
  /** The user message that began this turn. */
  prompt: string;
  /** The images that came with this turn, as `data:` URLs. */
  images: string[];
  /** How many times the model has already answered in this turn. */
  step: number;
  /** This turn's tool results, oldest first. */
  toolResults: string[];
  /** The whole conversation, the host's own context messages included. */
  messages: Message[];
  /** All that was sent: the messages' texts and tool calls, and the tools as JSON. */
  characters: number;
  /** Fires when the gateway drops the connection. */
  signal: AbortSignal;
}

export type Step = (
  | { call: string; args?: unknown }
  /** With `rest`, the reply is streamed: it stays open after `say`, until the rest of its text comes. */
  | { say: string; rest?: Promise<string>; isCutOff?: boolean }
  | { fail: number; message?: string; headers?: Record<string, string>; error?: object }
) & {
  /** `cached` is a part of `input`. */
  usage?: { input: number; output: number; cached?: number };
};

export type Script = (request: ModelRequest) => Step | Promise<Step>;

export interface ModelCall extends ModelRequest {
  startedAt: number;
  /** Unset while the script is still deciding. */
  endedAt?: number;
  aborted: boolean;
  reply?: Step;
}

export interface Model {
  /** The provider's `baseUrl`. */
  url: string;
  log: ModelCall[];
  /** Looks when a call starts, and again when it ends or is aborted. */
  waitFor(matches: (call: ModelCall) => unknown, options?: WaitOptions): Promise<ModelCall>;
  close(): Promise<void>;
}

interface Part {
  text?: string;
  image_url?: { url: string };
}

interface Body {
  model: string;
  messages: { role: string; content?: string | Part[] | null; tool_calls?: unknown[] }[];
  tools?: { function: Tool }[];
}

export const DEFAULT_USAGE = { input: 100, output: 10 };
const HOST_CONTEXT = /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|$)/gs;

export async function startModel(script: Script): Promise<Model> {
  const journal = new Journal<ModelCall>("the model log", describe);
  const server = await serve(async (request, response, gone) => {
    if (request.method !== "POST") return sendJson(response, 404, { error: { message: "not found" } });
    const body = (await json(request)) as Body;
    const call: ModelCall = { ...parse(body), signal: gone, startedAt: Date.now(), aborted: false };
    const end = (): void => {
      call.endedAt ??= Date.now();
      call.aborted = gone.aborted;
      journal.changed();
    };
    response.on("close", end);
    journal.add(call);
    const step = await script(call);
    if (gone.aborted) return;
    call.reply = step;
    await answer(response, body.model, step);
  });
  return {
    url: `${server.url}/v1`,
    log: journal.entries,
    waitFor: (matches, options) => journal.waitFor(matches, options),
    close: server.close,
  };
}

function parse(body: Body): Omit<ModelRequest, "signal"> {
  const messages = body.messages.map(({ role, content }) => {
    const parts: Part[] = typeof content === "string" ? [{ text: content }] : (content ?? []);
    return {
      role,
      text: parts.flatMap((part) => part.text ?? []).join("\n"),
      images: parts.flatMap((part) => part.image_url?.url ?? []),
    };
  });
  // The host adds user-role context of its own, which does not begin a turn.
  const spoken = (message?: Message): string => message?.text.replace(HOST_CONTEXT, "").trim() ?? "";
  const start = messages.findLastIndex((message) => message.role === "user" && spoken(message));
  const turn = messages.slice(start + 1);
  const structures = [body.tools, ...body.messages.map(({ tool_calls }) => tool_calls)].map((part) =>
    part?.length ? JSON.stringify(part) : "",
  );
  return {
    model: body.model,
    system: textsOf(messages, "system", "developer").join("\n"),
    tools: (body.tools ?? []).map((tool) => tool.function),
    prompt: spoken(messages[start]),
    images: messages.slice(start).flatMap(({ images }) => images),
    step: textsOf(turn, "assistant").length,
    toolResults: textsOf(turn, "tool"),
    messages,
    characters: [...messages.map(({ text }) => text), ...structures].join("").length,
  };
}

function textsOf(messages: Message[], ...roles: string[]): string[] {
  return messages.filter(({ role }) => roles.includes(role)).map(({ text }) => text);
}

async function answer(response: ServerResponse, model: string, step: Step): Promise<void> {
  if ("fail" in step) {
    response.setHeaders(new Headers(step.headers));
    return sendJson(response, step.fail, {
      error: { message: step.message ?? "scripted failure", ...step.error },
    });
  }
  const id = randomUUID().replaceAll("-", "");
  const { input, output, cached = 0 } = step.usage ?? { ...DEFAULT_USAGE, cached: 0 };
  const send = (chunk: object): void => {
    response.write(`data: ${JSON.stringify({ id, object: "chat.completion.chunk", model, ...chunk })}\n\n`);
  };
  const delta = "say" in step ? { content: step.say } : { tool_calls: [toolCall(id, step.call, step.args)] };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] });
  if ("say" in step && step.rest) send({ choices: [{ index: 0, delta: { content: await step.rest } }] });
  send({
    choices: [
      {
        index: 0,
        delta: {},
        finish_reason: "say" in step ? (step.isCutOff ? "length" : "stop") : "tool_calls",
      },
    ],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
    },
  });
  response.end("data: [DONE]\n\n");
}

function toolCall(id: string, name: string, args: unknown = {}): object {
  return { index: 0, id: `call${id}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
}

function describe({ model, step, prompt, reply, aborted }: ModelCall): string {
  const outcome = aborted ? "aborted" : JSON.stringify(reply ?? "waiting").slice(0, 160);
  return `${model} step ${step} ${JSON.stringify(prompt.slice(0, 120))} -> ${outcome}`;
}
