// Adds what the engine has to say to an agent's prompt, and narrows a spawned member's tools.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { ask } from "../../service/service.ts";
import { grantedTools, registerGrantGuard } from "../members/grants.ts";
import { noteTrigger, originOfTurn, withStanding } from "../chat/known-chats.ts";
import { systemForSequel } from "../members/yields.ts";

export function registerPromptContext(api: OpenClawPluginApi): void {
  registerGrantGuard(api);
  api.on("before_prompt_build", async (_, context) => {
    const { agentId, sessionKey, runId, trigger, channel, accountId, chatId, senderId } = context;
    if (!agentId || !sessionKey) return;
    noteTrigger(sessionKey, trigger, runId);
    const toolsAllow = grantedTools(sessionKey);
    const system = systemForSequel(sessionKey, runId);
    if (toolsAllow ?? system) return { toolsAllow, appendSystemContext: system };
    const place = { channel, account: accountId, conversation: chatId };
    // This hook does not say whether the sender is the owner.
    const origin = withStanding(
      originOfTurn({ agent: agentId, session: sessionKey, sender: senderId, ...place }),
    );
    const { text } = await ask({ type: "context", origin });
    return text ? { appendSystemContext: text } : undefined;
  });
}
