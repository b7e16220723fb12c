// A plugin that tells a test what only the gateway's own process can count.
import { createHook } from "node:async_hooks";
import process from "node:process";

const slot = (name) => globalThis[Symbol.for(name)];

/** Node lists no timer that was unref'ed, so this follows them all from now on. */
function followTimers() {
  const live = new Set();
  createHook({
    init: (id, type) => type === "Timeout" && live.add(id),
    destroy: (id) => live.delete(id),
  }).enable();
  return live;
}

export default {
  id: "probe",
  register(api) {
    const timers = (globalThis[Symbol.for("probe.timers")] ??= followTimers());
    const count = () => ({
      timers: timers.size,
      handles: process.getActiveResourcesInfo().filter((type) => type !== "Timeout").length,
      processListeners: process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0),
      agentListeners: slot("openclaw.agentEvents.state").listeners.size,
    });
    api.registerGatewayMethod("probe.count", ({ respond }) => respond(true, count()), {
      scope: "operator.admin",
    });
  },
};
