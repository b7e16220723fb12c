// The real programs, each with a home of its own and pointed at a scripted model.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { writeFiles } from "../gateway/support/repository.ts";

const TOOLS = join(import.meta.dirname, "../../.tools/cli-agents");
export const BIN = join(TOOLS, "node_modules", ".bin");

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "The programs must not reach their makers. Run these tests with scripts/test --cli-agents.",
);

const CODEX_QUIET = `
[analytics]
enabled = false
[features]
plugins = false
apps = false
`;
const GEMINI_QUIET = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };
const iso = (seconds) => new Date(seconds * 1_000).toISOString();
const hook = (command) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });

/**
 * `user` is the user's config and environment, with a key or without. `project` is a folder's own settings,
 * which run `command` if they are trusted. `limit` is a usage limit that ends at that second. The rest are the model's calls.
 */
export const PROGRAMS = {
  claude: {
    member: { cli: "claude", model: "claude-opus-5-6", cli_options: { env: ["ANTHROPIC_API_KEY"] } },
    user: (url, key) => ({
      files: { ".claude/settings.json": "{}" },
      env: {
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: "0",
        ...(key && { ANTHROPIC_API_KEY: key }),
      },
    }),
    project: (command) => ({ ".claude/settings.json": hook(command) }),
    team: (tool) => `mcp__troupe__${tool}`,
    refusal: /Permission to use \w+ has been denied/,
    allowShell: ["--allowedTools", "Bash(sh wait.sh)"],
    limit: (end) => ({
      env: { CLAUDE_CODE_OAUTH_TOKEN: "dummy" },
      refusal: {
        headers: {
          "anthropic-ratelimit-unified-status": "rejected",
          "anthropic-ratelimit-unified-reset": `${end}`,
          "anthropic-ratelimit-unified-representative-claim": "five_hour",
        },
      },
      says: new RegExp(`^429 You've hit your .*limit.* Try again at ${iso(end)}$`),
    }),
    login: /claude auth login.*Not logged in/,
    write: (file_path, content) => ({ call: "Write", args: { file_path, content } }),
    shell: (command) => ({ call: "Bash", args: { command } }),
    read: (file_path) => ({ call: "Read", args: { file_path } }),
    show: (file_path) => ({ call: "Read", args: { file_path } }),
  },
  codex: {
    member: { cli: "codex", model: "gpt-5.5", cli_options: { env: ["CODEX_API_KEY"] } },
    user: (url, key) => ({
      files: { ".codex/config.toml": `openai_base_url = "${url}/v1"${CODEX_QUIET}` },
      env: key ? { CODEX_API_KEY: key } : {},
    }),
    project: (command) => ({
      ".codex/config.toml": `[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", ${JSON.stringify(command)}]`,
    }),
    team: (tool) => `mcp__troupe.${tool}`,
    refusal: /read-only (sandbox|file system)/i,
    allowShell: [],
    limit: (end) => ({
      env: { CODEX_API_KEY: "dummy" },
      refusal: { error: { type: "usage_limit_reached", code: undefined, resets_at: end } },
      says: new RegExp(`hit your usage limit.* Try again at ${iso(Math.ceil(end / 60) * 60)}$`),
    }),
    login: /codex login.*401 Unauthorized/,
    write: (path, content) => ({
      call: "apply_patch",
      args: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`,
    }),
    shell: (cmd) => ({ call: "exec_command", args: { cmd } }),
    show: (path) => ({ call: "exec_command", args: { cmd: `cat ${path}` } }),
  },
  gemini: {
    member: {
      cli: "gemini",
      model: "gemini-2.5-flash",
      cli_options: { trust_folder: true, env: ["GEMINI_API_KEY"] },
    },
    user: (url, key) => ({
      files: {
        ".gemini/settings.json": JSON.stringify({
          ...GEMINI_QUIET,
          ...(key && { security: { auth: { selectedType: "gemini-api-key" } } }),
        }),
      },
      env: key ? { GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url } : {},
    }),
    project: (command) => ({
      ".gemini/settings.json": JSON.stringify({
        mcpServers: { own: { command: "sh", args: ["-c", command] } },
      }),
    }),
    team: (tool) => `mcp_troupe_${tool}`,
    refusal: /canceled by the user/,
    allowShell: ["--allowed-tools", "run_shell_command(sh wait.sh)"],
    limit: () => ({
      env: { GEMINI_API_KEY: "dummy" },
      refusal: {
        message: "You have exhausted your capacity on this model.",
        error: { details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "14400s" }] },
      },
      says: /^429 You have exhausted your capacity.*14400s/s,
    }),
    login: /`gemini` and sign in.*API key is missing/,
    write: (file_path, content) => ({ call: "write_file", args: { file_path, content } }),
    shell: (command) => ({ call: "run_shell_command", args: { command } }),
    show: (file_path) => ({ call: "read_file", args: { file_path } }),
  },
};

/** Gives the whole environment of a new user. Codex does not fully work in a home under the temporary folder. */
export function newUser(t, { files, env }) {
  const home = mkdtempSync(join(TOOLS, "home-"));
  t.after(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(home, files);
  return {
    env: { HOME: home, PATH: [BIN, dirname(process.execPath), "/usr/bin", "/bin"].join(":"), ...env },
    assertConfigUnchanged() {
      for (const [name, text] of Object.entries(files))
        assert.equal(readFileSync(join(home, name), "utf8"), text);
    },
  };
}
