// Claude Code, in print mode.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withResetTime, withStatus } from "../service/failures.ts";
import { toolCall } from "../service/tool-calls.ts";
import type { ToolCall } from "../native/generated.ts";
import { COUNTS, Meter, TOTALS, type Counts, type Totals } from "./claude-usage.ts";
import { NO_TOOLS, notLoggedIn, SERVER_NAME, unlessChosen } from "./driver.ts";
import type { CliTurn, Driver, Ending } from "./driver.ts";
import { eventsOf, type Shape } from "./events.ts";

interface Event extends Totals {
  type?: string;
  subtype?: string;
  mcp_servers?: { name?: string; status?: string }[];
  message?: { id?: string; usage?: Counts; content?: Block[] };
  error?: string;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  api_error_status?: number;
  /** `resetsAt` is in seconds since 1970. */
  rate_limit_info?: { status?: string; resetsAt?: number };
  permission_denials?: { tool_name?: string }[];
}

interface Block {
  type?: string;
  text?: string;
  name?: string;
  input?: unknown;
  id?: string;
  /** These two are a tool's result's. */
  tool_use_id?: string;
  is_error?: boolean;
}

const EVENT: Shape = {
  subtype: "string",
  mcp_servers: [{}],
  message: { id: "string", usage: COUNTS, content: [{ text: "string", name: "string" }] },
  result: "string",
  errors: ["string"],
  ...TOTALS,
  api_error_status: "number",
  rate_limit_info: { resetsAt: "number" },
  permission_denials: [{ tool_name: "string" }],
};

const TOOL_PREFIX = `mcp__${SERVER_NAME}__`;
const LOGIN = { command: "run `claude auth login`", key: "ANTHROPIC_API_KEY" };
/** The other kinds of error that no further attempt can mend, each with its fix. */
const LASTING_ERRORS = new Map([
  ["oauth_org_not_allowed", "its login's organisation may not use Claude Code. Log in with another"],
  ["account_on_hold", "its account is on hold. Settle that with Anthropic"],
  ["verification_required", "its account needs verifying. Run `claude` as the gateway's user"],
  ["billing_error", "its account cannot be billed. Check the account's credit"],
  [
    "cloud_credential_error",
    "its cloud credentials do not work. Renew them, or name their variables in cli_options.env",
  ],
  ["model_not_found", "its model was not found. Correct the member's model"],
]);

export const claude: Driver = {
  package: "@anthropic-ai/claude-code",
  // Not all of CLAUDE_*: the host keeps a claude.ai session of its own there.
  variables:
    /^(ANTHROPIC_\w+|CLAUDE_CODE_\w+|CLAUDE_CONFIG_DIR|DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER))$/,

  async prepare({ cli, scratch, attachments, server, system, tools }) {
    const [servers, role] = [join(scratch, "mcp.json"), join(scratch, "system.md")];
    // Without `alwaysLoad` the model gets the tools' names but not their schemas.
    await writeFile(
      servers,
      JSON.stringify({ mcpServers: { [SERVER_NAME]: { ...server, alwaysLoad: true } } }),
    );
    await writeFile(role, system);
    const args = [
      ["--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      ["--mcp-config", servers, "--strict-mcp-config"],
      // Unlike --add-dir, a rule leaves the system prompt the same from turn to turn. Two slashes start a full path.
      ["--allowedTools", tools.names.map((name) => TOOL_PREFIX + name).join(","), `Read(/${attachments}/**)`],
      ["--append-system-prompt-file", role, "--no-session-persistence"],
      ["--permission-mode", cli.edit ? "acceptEdits" : "dontAsk"],
      // Print mode trusts any folder, and would run the hooks in its settings.
      cli.trust_folder ? [] : ["--setting-sources", "user"],
      cli.model ? ["--model", cli.model] : [],
      cli.fallbacks
        ? unlessChosen(cli, /^--fallback-model/, ["--fallback-model", cli.fallbacks.join(",")])
        : [],
      cli.thinking ? ["--effort", "high"] : [],
    ];
    return { args: args.flat() };
  },

  async converse(turn, { stdin, stdout }) {
    // Without `client_composed`, an "@path" in a goal or a result would attach that file, from any folder.
    const prompt = { type: "user", message: { role: "user", content: turn.message }, client_composed: true };
    stdin.end(`${JSON.stringify(prompt)}\n`);
    const meter = new Meter();
    const callsById = new Map<string | undefined, ToolCall>();
    let lastError: string | undefined;
    let resetsAt: number | undefined;
    let ending: Ending | undefined;
    for await (const event of eventsOf<Event>(stdout, turn.log, EVENT)) {
      if (event.subtype === "init" && !hasTeamTools(event)) return NO_TOOLS;
      if (event.rate_limit_info)
        resetsAt = event.rate_limit_info.status === "rejected" ? event.rate_limit_info.resetsAt : undefined;
      if (event.type === "assistant") {
        const { id, usage } = event.message ?? {};
        turn.used = meter.answered(id, usage);
        lastError = event.error;
      }
      for (const block of event.message?.content ?? []) noteBlock(turn, event, block, callsById);
      // Work in the background can bring a further result, so only the end of the output ends the turn.
      if (event.type === "result") {
        turn.used = meter.concluded(event);
        ending = conclude(turn, event, lastError, resetsAt);
      }
    }
    return ending;
  },
};

function hasTeamTools({ mcp_servers = [] }: Event): boolean {
  return mcp_servers.some(({ name, status }) => name === SERVER_NAME && status !== "failed");
}

function noteBlock(
  { log, calls }: CliTurn,
  event: Event,
  block: Block,
  callsById: Map<string | undefined, ToolCall>,
): void {
  const { type, text = "", name = "", input } = block;
  if (type === "text" && event.type === "assistant") log.write("said", text);
  if (type === "tool_use" && !name.startsWith(TOOL_PREFIX)) {
    log.write("tool", `${name} ${JSON.stringify(input)}`);
    const call = toolCall(name, input);
    calls.push(call);
    callsById.set(block.id, call);
  }
  const answered = type === "tool_result" && callsById.get(block.tool_use_id);
  if (answered) answered.failed = block.is_error === true;
}

/** A failure of the API still has the subtype "success". */
function conclude(turn: CliTurn, event: Event, lastError?: string, resetsAt?: number): Ending {
  for (const { tool_name = "" } of event.permission_denials ?? []) turn.log.write("denied", tool_name);
  if (!event.is_error) return { outcome: "ok", text: event.result ?? "" };
  const text = event.result || event.errors?.join("; ") || event.subtype || "no reason given";
  if (lastError === "authentication_failed") return notLoggedIn(LOGIN, text);
  const fix = LASTING_ERRORS.get(lastError ?? "");
  if (fix) return { outcome: "not_started", text: `${fix}. (${text})` };
  const resetTime = lastError === "rate_limit" && resetsAt ? resetsAt * 1_000 : undefined;
  return { outcome: "error", text: withResetTime(withStatus(text, event.api_error_status), resetTime) };
}
