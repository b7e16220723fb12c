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
const hook = (command) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });

/**
 * `user` is the user's config and environment, with a key or without. `project` is a folder's own settings,
 * which run `command` if they are trusted. The rest are the model's calls.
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
    login: /claude auth login.*Not logged in/,
    write: (file_path, content) => ({ call: "Write", args: { file_path, content } }),
    shell: (command) => ({ call: "Bash", args: { command } }),
    read: (file_path) => ({ call: "Read", args: { file_path } }),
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
    login: /codex login.*401 Unauthorized/,
    write: (path, content) => ({
      call: "apply_patch",
      args: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`,
    }),
    shell: (cmd) => ({ call: "exec_command", args: { cmd } }),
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
    login: /`gemini` and sign in.*API key is missing/,
    write: (file_path, content) => ({ call: "write_file", args: { file_path, content } }),
    shell: (command) => ({ call: "run_shell_command", args: { command } }),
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
