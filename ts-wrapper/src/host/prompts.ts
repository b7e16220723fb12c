// Adds what the engine has to say to an agent's prompt, and narrows a spawned member's tools.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { ask } from "../service.ts";
import { grantedTools, registerGrantGuard } from "./grants.ts";

export function registerPromptContext(api: OpenClawPluginApi): void {
  registerGrantGuard(api);
  api.on("before_prompt_build", async (_, { agentId, sessionKey }) => {
    if (!agentId || !sessionKey) return;
    const toolsAllow = grantedTools(sessionKey);
    if (toolsAllow) return { toolsAllow };
    const { text } = await ask({ type: "context", origin: { agent: agentId, session: sessionKey } });
    return text ? { appendSystemContext: text } : undefined;
  });
}
