// A turn's tool calls are stored, and can be shown in a chat. So they pass the host's own mask for secrets.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { messageOf } from "../../base/util.ts";
import type { ToolCall } from "../../native/generated.ts";

export async function withoutSecrets(api: OpenClawPluginApi, calls: ToolCall[]): Promise<ToolCall[]> {
  try {
    // Every `openclaw troupe` command would wait for a static import.
    const { redactToolPayloadText } = await import("openclaw/plugin-sdk/logging-core");
    return calls.map((call) => ({ ...call, detail: redactToolPayloadText(call.detail) }));
  } catch (error) {
    api.logger.warn(
      `Tool calls are kept without their arguments, which could not be masked: ${messageOf(error)}`,
    );
    return calls.map((call) => ({ ...call, detail: "" }));
  }
}
