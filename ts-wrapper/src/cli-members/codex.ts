// Codex, as `codex exec`.
import { withResetTime } from "../service/failures.ts";
import { toolCall } from "../service/tool-calls.ts";
import { total, UNRECORDED } from "../service/usage.ts";
import { NO_TOOLS, notLoggedIn, SERVER_NAME, unlessChosen, wholePrompt } from "./driver.ts";
import type { CliTurn, Driver, Ending } from "./driver.ts";
import { eventsOf, type Shape } from "./events.ts";

interface Event {
  type?: string;
  item?: { type?: string; text?: string; message?: string; server?: string; status?: string } & Doing;
  /** A running total. The input includes what was cached. */
  usage?: { input_tokens?: number; cached_input_tokens?: number; output_tokens?: number };
  message?: string;
  error?: { message?: string };
}

/** What an item that is a tool call says of its work, by its type. */
type Doing = { command?: unknown; changes?: unknown; query?: unknown; tool?: string; arguments?: unknown };

const EVENT: Shape = {
  item: { type: "string", tool: "string", text: "string", message: "string" },
  usage: { input_tokens: "number", cached_input_tokens: "number", output_tokens: "number" },
  message: "string",
  error: { message: "string" },
};

type Toml = string | boolean | Toml[] | { [key: string]: Toml };

const LOGIN = { command: "run `codex login`", key: "CODEX_API_KEY" };
const LOGIN_FAILURE = /\b401 Unauthorized|Missing environment variable|(log|sign) in again/i;
const RESET_TIME = /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i;

export const codex: Driver = {
  package: "@openai/codex",
  variables: /^(OPENAI|CODEX)_\w+$/,

  prepare({ cli, cwd, server, tools }) {
    const approvals = tools.names.map((name) => [name, { approval_mode: "approve" }] as const);
    const args = [
      ["exec", "--json", "--ephemeral", "--skip-git-repo-check"],
      unlessChosen(cli, /^(-s|--sandbox|--dangerously-bypass-approvals|--approve-for-me)/, [
        "--sandbox",
        cli.edit ? "workspace-write" : "read-only",
        ...setting("approval_policy", "never"),
      ]),
      setting(`mcp_servers.${SERVER_NAME}`, {
        ...server,
        required: true,
        // The model would otherwise see only the server's name, and have to search for its tools.
        omit_tools_from: ["deferred", "code_mode"],
        tools: Object.fromEntries(approvals),
      }),
      // `--trust` would be saved in the user's config.
      cli.trust_folder ? setting("projects", { [cwd]: { trust_level: "trusted" } }) : [],
      cli.model ? unlessChosen(cli, /^(-m|--model)/, ["--model", cli.model]) : [],
      cli.thinking ? setting("model_reasoning_effort", "high") : [],
    ];
    return Promise.resolve({ args: args.flat() });
  },

  async converse(turn, { stdin, stdout }) {
    stdin.end(wholePrompt(turn));
    let text = "";
    let ending: Ending | undefined;
    for await (const { type, item, usage, message, error } of eventsOf<Event>(stdout, turn.log, EVENT)) {
      if (type === "item.completed" && item) {
        if (item.type === "agent_message") text = item.text ?? "";
        // Codex gives no price, and counts tokens only once the turn is complete.
        if (item.type !== "error") turn.used = total([turn.used, UNRECORDED]);
        noteItem(turn, item);
      }
      if (type === "error") turn.log.write("error", message ?? "");
      if (type === "turn.failed") ending = failure(error?.message ?? "no reason given");
      if (type === "turn.completed") {
        const { input_tokens = 0, output_tokens = 0, cached_input_tokens: cached_tokens } = usage ?? {};
        turn.used = total([{ tokens: input_tokens + output_tokens, cached_tokens }]);
        ending = { outcome: "ok", text };
      }
    }
    return ending;
  },

  explainExit: (_, stderr) =>
    stderr.includes(`required MCP servers failed to initialize: ${SERVER_NAME}`) ? NO_TOOLS : undefined,
};

function failure(text: string): Ending {
  if (LOGIN_FAILURE.test(text)) return notLoggedIn(LOGIN, text);
  return { outcome: "error", text: withResetTime(text, resetTimeIn(text)) };
}

/** Codex writes it in this machine's zone, with no date if that is today, and with its seconds cut off. */
export function resetTimeIn(text: string, now = new Date()): number | undefined {
  const [, day, year, clock] = RESET_TIME.exec(text) ?? [];
  return clock ? Date.parse(`${day ? `${day} ${year}` : now.toDateString()} ${clock}`) + 60_000 : undefined;
}

function noteItem({ log, calls }: CliTurn, item: NonNullable<Event["item"]>): void {
  if (item.type === "agent_message") log.write("said", item.text ?? "");
  else if (item.type === "error") log.write("error", item.message ?? "");
  else if (item.type !== "reasoning" && item.server !== SERVER_NAME) {
    log.write("tool", JSON.stringify(item));
    const args = item.command ?? item.changes ?? item.query ?? item.arguments;
    const hasFailed = item.status === "failed" || item.status === "declined";
    calls.push(toolCall(item.tool ?? item.type ?? "tool", args, hasFailed));
  }
}

/** Holds for this process only. */
function setting(key: string, value: Toml): string[] {
  return ["-c", `${key}=${toml(value)}`];
}

/** JSON's strings and booleans are TOML's too. */
function toml(value: Toml): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`);
  return `{${entries.join(",")}}`;
}
