type Messaging = typeof import("./messaging.ts");

let loading: Promise<Messaging> | undefined;

/**
 * Every `openclaw troupe` command loads the plugin's entry, and none of them needs this. The callers share one
 * promise, so messages that arrive while it loads stay in order.
 */
export function messaging(): Promise<Messaging> {
  return (loading ??= import("./messaging.ts"));
}
