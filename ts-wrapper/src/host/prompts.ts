// Adds what the engine has to say to an agent's prompt.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { ask } from "../service.ts";

export function registerPromptContext(api: OpenClawPluginApi): void {
  api.on("before_prompt_build", async (_, { agentId, sessionKey }) => {
    if (!agentId || !sessionKey) return;
    const { text } = await ask({ type: "context", origin: { agent: agentId, session: sessionKey } });
    return text ? { appendSystemContext: text } : undefined;
  });
}
