// Gemini CLI, over the Agent Client Protocol: its only way to take an MCP server that is not in a settings file.
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "../base/util.ts";
import { withStatus } from "../service/failures.ts";
import type { ToolCall } from "../native/generated.ts";
import { toolCall } from "../service/tool-calls.ts";
import { total } from "../service/usage.ts";
import { NO_TOOLS, notLoggedIn, SERVER_NAME, unlessChosen, wholePrompt } from "./driver.ts";
import type { CliTurn, Driver, Ending } from "./driver.ts";
import { answerPermission } from "./gemini-permissions.ts";

const LOGIN = { command: "run `gemini` and sign in", key: "GEMINI_API_KEY" };
/** ACP's own code, and HTTP's, which Gemini passes on. */
const LOGIN_FAILURES = [acp.RequestError.authRequired().code, 401];
const LOGIN_EXIT_CODE = 41;
const UNTRUSTED: Ending = {
  outcome: "not_started",
  text: "Gemini loads the team tools only in a folder that it trusts. Set cli_options.trust_folder, which also lets the folder's own settings and hooks run.",
};

export const gemini: Driver = {
  package: "@google/gemini-cli",
  // Not all of GOOGLE_*: the host's Google Chat account is there.
  variables: /^(GEMINI_(?!CLI_TRUST_WORKSPACE)\w+|GOOGLE_(CLOUD|GENAI|GEMINI|VERTEX)_\w+)$/,

  loadsEnvFileAbove: true,

  prepare({ cli, attachments }) {
    const args = [
      ["--acp", "--include-directories", attachments],
      // The user's settings may name a mode that approves edits.
      unlessChosen(cli, /^(-y|--yolo|--approval-mode)/, ["--approval-mode", "default"]),
      cli.model ? unlessChosen(cli, /^(-m|--model)/, ["--model", cli.model]) : [],
    ];
    const trust = cli.trust_folder ? { GEMINI_CLI_TRUST_WORKSPACE: "true" } : {};
    // Nobody is there to finish a login in a browser.
    return Promise.resolve({ args: args.flat(), env: { ...trust, NO_BROWSER: "true" } });
  },

  async converse(turn, { stdin, stdout }) {
    const stream = acp.ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    try {
      return await acp
        .client({ name: SERVER_NAME })
        .onRequest(acp.methods.client.session.requestPermission, ({ params }) =>
          answerPermission(turn, params),
        )
        .connectWith(stream, (agent) => talk(turn, agent));
    } catch (error) {
      // Any other error is a broken connection, which the program's exit explains better.
      if (!(error instanceof acp.RequestError)) throw error;
      const text = [messageOf(error), error.data && JSON.stringify(error.data)].filter(Boolean).join(" ");
      const isLogin = LOGIN_FAILURES.includes(error.code) || text.includes("API_KEY_INVALID");
      if (isLogin) return notLoggedIn(LOGIN, text);
      return { outcome: "error", text: withStatus(text, error.code > 0 ? error.code : undefined) };
    }
  },

  explainExit: (code) => (code === LOGIN_EXIT_CODE ? notLoggedIn(LOGIN, `exit code ${code}`) : undefined),
};

async function talk(turn: CliTurn, agent: acp.ClientContext): Promise<Ending> {
  await agent.request(acp.methods.agent.initialize, { protocolVersion: acp.PROTOCOL_VERSION });
  const env = Object.entries(turn.server.env).map(([name, value]) => ({ name, value }));
  const builder = agent.buildSession(turn.cwd).withMcpServer({ ...turn.server, name: SERVER_NAME, env });
  return builder.withSession(async (session) => {
    // Gemini says nothing of its MCP servers, but waits for them before any prompt. This one costs no model call.
    await Promise.all([session.prompt("/help"), session.readText()]);
    if (!turn.tools.wereListed) return turn.cli.trust_folder ? NO_TOOLS : UNTRUSTED;
    const [, ending] = await Promise.all([session.prompt(wholePrompt(turn)), follow(turn, session)]);
    return ending;
  });
}

async function follow(turn: CliTurn, session: acp.ActiveSession): Promise<Ending> {
  const callsById = new Map<string, ToolCall>();
  let text = "";
  for (;;) {
    const message = await session.nextUpdate();
    turn.log.detail("event", JSON.stringify(message.kind === "stop" ? message.response : message.update));
    if (message.kind === "stop") {
      const { stopReason, usage } = message.response;
      const tokens = usage ? usage.totalTokens + (usage.thoughtTokens ?? 0) : turn.used.tokens;
      turn.used = total([{ tokens, cached_tokens: usage?.cachedReadTokens ?? 0 }]);
      turn.log.write("said", text);
      if (stopReason === "end_turn") return { outcome: "ok", text };
      return { outcome: "error", text: `Gemini stopped early: ${stopReason}` };
    }
    const { update } = message;
    // Gemini sends one for each answer of the model, with that answer's input and output.
    if (update.sessionUpdate === "usage_update") turn.used = total([turn.used, { tokens: update.used }]);
    // A stream that broke off is begun again, and its half answer is no part of the new one.
    if (update._meta?.retry === true) text = "";
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      text += update.content.text;
    if (update.sessionUpdate === "tool_call") {
      turn.log.write("said", text);
      turn.log.write("tool", update.title);
      text = "";
      if (!turn.tools.names.some((name) => update.title.startsWith(`${name}(`))) {
        const call = toolCall(update.kind ?? "tool", update.title);
        turn.calls.push(call);
        callsById.set(update.toolCallId, call);
      }
    }
    const ended = update.sessionUpdate === "tool_call_update" && callsById.get(update.toolCallId);
    if (ended) ended.failed ||= update.status === "failed";
  }
}
