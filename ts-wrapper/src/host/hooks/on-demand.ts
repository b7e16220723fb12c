import { messageOf } from "../../base/util.ts";

type Messaging = typeof import("./messaging.ts");

let loading: Promise<Messaging> | undefined;

/**
 * Every `openclaw troupe` command loads the plugin's entry, and none of them needs this. The callers share one
 * promise, so messages that arrive while it loads stay in order.
 */
export function messaging(): Promise<Messaging> {
  return (loading ??= import("./messaging.ts"));
}

/** Loads it. Gives what is wrong if that fails, as it can on a host that has renamed an export. */
export function messagingFault(): Promise<string | undefined> {
  return messaging().then(
    () => undefined,
    (error: unknown) =>
      `Troupe cannot read or post in chats on this version of OpenClaw: ${messageOf(error)}`,
  );
}
