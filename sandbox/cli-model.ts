// A scripted model for Claude Code, Codex and Gemini CLI, each in its maker's own API.
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { Journal, type WaitOptions } from "./journal.ts";
import { DEFAULT_USAGE, type Step, type Tool } from "./model.ts";
import { sendJson, serve } from "./serve.ts";

export interface CliCall {
  model: string;
  tools: Tool[];
  /** The system prompt and the whole conversation, as JSON. */
  text: string;
  /** A process has one turn, so their number is the step. */
  toolResults: string[];
  body: object;
  headers: object;
}

export interface CliModel {
  url: string;
  log: CliCall[];
  waitFor(matches: (call: CliCall) => unknown, options?: WaitOptions): Promise<CliCall>;
  close(): Promise<void>;
}

type Answer = Exclude<Step, { fail: number }>;
type Event = Record<string, unknown> & { type?: string };

interface Api<Body> {
  path: RegExp;
  read(body: Body, path: string): Pick<CliCall, "model" | "tools" | "toolResults">;
  events(answer: Answer, body: Body): Event[];
}

const { input, output } = DEFAULT_USAGE;
const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const anthropic: Api<{
  model: string;
  tools?: (Tool & { input_schema: Tool["parameters"] })[];
  messages: { content: string | { type: string; content?: unknown }[] }[];
}> = {
  path: /^\/v1\/messages(\?|$)/,
  read: ({ model, tools = [], messages }) => ({
    model,
    tools: tools.map(({ name, description, input_schema }) => ({
      name,
      description,
      parameters: input_schema,
    })),
    toolResults: messages
      .flatMap(({ content }) => (typeof content === "string" ? [] : content))
      .flatMap(({ type, content }) => (type === "tool_result" ? textOf(content) : [])),
  }),
  events(answer, { model }) {
    const [content_block, delta, stop_reason] =
      "say" in answer
        ? [{ type: "text", text: "" }, { type: "text_delta", text: answer.say }, "end_turn"]
        : [
            { type: "tool_use", id: newId("toolu"), name: answer.call, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(answer.args) },
            "tool_use",
          ];
    const usage = { input_tokens: input, output_tokens: 0 };
    const message = { id: newId("msg"), type: "message", role: "assistant", model, content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: output } },
      { type: "message_stop" },
    ];
  },
};

type OpenAiTool = Tool & { tools?: Tool[] };

/** A tool in a namespace is called `<namespace>.<tool>` here. */
const openai: Api<{
  model: string;
  tools?: OpenAiTool[];
  input: { type?: string; output?: unknown; tools?: OpenAiTool[] }[];
}> = {
  path: /^\/v1\/responses$/,
  read: ({ model, tools = [], input }) => ({
    model,
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
      (tool) => tool.tools?.map((inner) => ({ ...inner, name: `${tool.name}.${inner.name}` })) ?? tool,
    ),
    toolResults: input.flatMap(({ type, output }) => (type?.endsWith("call_output") ? textOf(output) : [])),
  }),
  events(answer) {
    const id = newId("resp");
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: openAiItem(answer) },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

function openAiItem(answer: Answer): object {
  if ("say" in answer)
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: answer.say }] };
  const [name, namespace] = answer.call.split(".").reverse();
  const call = { call_id: newId("call"), name, namespace };
  return typeof answer.args === "string"
    ? { type: "custom_tool_call", ...call, input: answer.args }
    : { type: "function_call", ...call, arguments: JSON.stringify(answer.args) };
}

const google: Api<{
  tools?: { functionDeclarations?: (Tool & { parametersJsonSchema?: Tool["parameters"] })[] }[];
  contents: { parts: { functionResponse?: { response: unknown } }[] }[];
}> = {
  path: /^\/v1beta\/models\/(.+):streamGenerateContent/,
  read: ({ tools = [], contents }, path) => ({
    model: google.path.exec(path)?.[1] ?? "",
    tools: tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map(({ name, description, parametersJsonSchema: parameters }) => ({ name, description, parameters })),
    toolResults: contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => (functionResponse ? textOf(functionResponse.response) : [])),
  }),
  events(answer) {
    const part =
      "say" in answer ? { text: answer.say } : { functionCall: { name: answer.call, args: answer.args } };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    const counts = { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output };
    return [{ candidates, usageMetadata: counts }];
  },
};

/** Every answer uses `DEFAULT_USAGE`. */
export async function startCliModel(script: (call: CliCall) => Step | Promise<Step>): Promise<CliModel> {
  const journal = new Journal<CliCall>(
    "the model log",
    (call) => `${call.model}: ${call.toolResults.at(-1)}`,
  );
  const server = await serve(async (request, response) => {
    const path = request.url ?? "";
    const api = ([anthropic, openai, google] as Api<object>[]).find((api) => api.path.test(path));
    // Codex tries a WebSocket first, and only this status makes it give that up at once.
    if (request.headers.upgrade) return sendJson(response, 426, {});
    if (!api || request.method !== "POST")
      return sendJson(response, 404, { error: { message: "not found" } });
    const body = (await json(request)) as object;
    const text = JSON.stringify({ ...body, tools: undefined });
    const call = { ...api.read(body, path), text, body, headers: request.headers };
    journal.add(call);
    const step = await script(call);
    if ("fail" in step) {
      const error = { code: step.fail, message: step.message ?? "scripted failure", ...step.error };
      response.setHeaders(new Headers(step.headers));
      return sendJson(response, step.fail, { error });
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(step, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  return {
    url: server.url,
    log: journal.entries,
    waitFor: (matches, options) => journal.waitFor(matches, options),
    close: server.close,
  };
}
