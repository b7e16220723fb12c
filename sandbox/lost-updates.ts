// The host can lose a Telegram message by itself. An agent's first turn can keep its state database locked for
// so long that another message's dispatch fails, and the host then drops its own retry as a duplicate.

const DISPATCH_FAILED = /\[telegram\] dispatch failed: PluginStateStoreError/;
const KEPT_FOR_RETRY = /\[telegram\] spooled update (\d+) failed; keeping for retry: .*owns state-lifecycle/;

/** Gives a reader of the gateway's log that reports each update which was lost in that way, and no other. */
export function lostUpdatesReader(report: (update: number) => void): (line: string) => void {
  let failedDispatches = 0;
  return (line) => {
    if (DISPATCH_FAILED.test(line)) failedDispatches += 1;
    const update = KEPT_FOR_RETRY.exec(line)?.[1];
    // The retry of an update that failed before its dispatch does get through.
    if (!update || failedDispatches === 0) return;
    failedDispatches -= 1;
    report(Number(update));
  };
}
