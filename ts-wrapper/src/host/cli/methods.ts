// The gateway methods that `openclaw troupe` calls.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Reply } from "../../native/addon.ts";
import { describeProcess } from "../../cli-members/facts.ts";
import type { CommandReply } from "../../native/generated.ts";
import { METHODS } from "../../service/operator.ts";
import { ask } from "../../service/service.ts";
import { messageOf } from "../../base/util.ts";

const ELSEWHERE =
  "The gateway that answered is not the one that has this state folder open. " +
  "Check gateway.mode, OPENCLAW_GATEWAY_URL and OPENCLAW_GATEWAY_PORT.";

export function registerMethods(api: OpenClawPluginApi): void {
  for (const [name, toRequest] of Object.entries(METHODS)) {
    api.registerGatewayMethod(
      name,
      async ({ params, respond }) => {
        try {
          if (params.pid && params.pid !== process.pid) throw new Error(ELSEWHERE);
          respond(true, await withProcesses(api, await ask(await toRequest(params))));
        } catch (error) {
          respond(false, undefined, { code: "INVALID_REQUEST", message: messageOf(error) });
        }
      },
      // These pass over a team's `requesters`, so they are for those who could edit that list.
      { scope: "operator.admin" },
    );
  }
}

/** Only the gateway knows of command-line members' processes. */
async function withProcesses(api: OpenClawPluginApi, reply: Reply): Promise<Reply> {
  const { text, processes } = reply as Partial<CommandReply>;
  if (!processes) return reply;
  const facts = processes.map((query) => describeProcess(api.runtime.state.resolveStateDir(), query));
  return { text: [text, ...(await Promise.all(facts))].join("\n\n") };
}
