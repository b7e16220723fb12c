// The team tools of one turn, served over MCP. Who is calling was settled when the turn began.
import type { Socket } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonValue, Origin, ToolCall } from "../native/generated.ts";
import { withLentFiles } from "../service/loans.ts";
import { ask, runningService } from "../service/service.ts";
import { toolCall } from "../service/tool-calls.ts";
import { messageOf } from "../base/util.ts";
import { SERVER_NAME } from "./driver.ts";
import type { MemberLog } from "./log.ts";

/** The largest document, even if every character of it is escaped. */
const MESSAGE_BYTES = 100 * 1024 * 1024;

export class TeamTools {
  readonly #origin: Origin;
  readonly #log: MemberLog;
  readonly #calls: ToolCall[];
  readonly #tools: Tool[];
  /** Whether the program has asked for the tools. One that has not can never report. */
  wereListed = false;

  constructor(origin: Origin, log: MemberLog, calls: ToolCall[]) {
    this.#calls = calls;
    this.#origin = origin;
    this.#log = log;
    this.#tools = (runningService()?.toolsFor(origin) ?? []).map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: parameters as Tool["inputSchema"],
    }));
  }

  get names(): string[] {
    return this.#tools.map(({ name }) => name);
  }

  serve(socket: Socket): void {
    // The SDK's higher-level server wants Zod schemas, and would refuse arguments that the engine forgives.
    const server = new Server({ name: SERVER_NAME, version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => {
      this.wereListed = true;
      return { tools: this.#tools };
    });
    server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
      this.#call(params.name, params.arguments),
    );
    server.onerror = (error) => this.#log.write("mcp", messageOf(error));
    server.onclose = () => socket.destroy();
    server.connect(new StdioServerTransport(socket, socket, { maxBufferSize: MESSAGE_BYTES })).then(
      () => socket.resume(),
      () => socket.destroy(),
    );
  }

  async #call(tool: string, args: unknown = {}): Promise<CallToolResult> {
    const reply = this.names.includes(tool)
      ? await withLentFiles(
          this.#origin,
          await ask({ type: "tool", origin: this.#origin, tool, args: args as JsonValue }),
        )
      : { error: `There is no such tool. You have ${this.names.join(", ")}.` };
    const text = JSON.stringify(reply);
    this.#calls.push(toolCall(tool, args, Boolean(reply.error)));
    this.#log.write("team", `${tool} ${JSON.stringify(args)}`);
    if (reply.error) this.#log.write("refused", reply.error);
    else this.#log.detail("reply", text);
    return { content: [{ type: "text", text }], isError: Boolean(reply.error) };
  }
}
