import { Config } from "../../../ts-wrapper/src/native/addon.ts";
import "../../wrapper/support/staged.ts";

export const REQUESTER = { agent: "main", session: "agent:main:main" };

/** An openclaw.json with switching, and team `pair` of `writer` and `reader`. */
export function hostConfig(workflow = {}) {
  const pair = {
    description: "Writes",
    coordination: "peer",
    members: {
      writer: { agent: "worker", can_delegate: true, max_parallel: 32 },
      reader: { agent: "worker" },
    },
    shared_memory: { stores: { kv: { max_entries: 100_000 } } },
    workflow,
  };
  return {
    agents: { entries: { main: {}, worker: {} } },
    plugins: { entries: { troupe: { config: { teams: { pair }, switching: {} } } } },
  };
}

export const loadConfig = () => new Config(hostConfig(), "/");
