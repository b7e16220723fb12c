// A service that a reload starts inherits that reload's inventory of plugins, which the host then retires.
// From there on a completion fails, and so do the host's hooks on a turn's end. The host steps out of that
// scope for its own long-lived work, but its SDK has no call for that, so this does the same by hand.
import type { AsyncLocalStorage } from "node:async_hooks";

interface Frame {
  gatewayScope?: unknown;
  /** From OpenClaw 2026.9.6 on. */
  withScopes?(scopes: object): Frame;
}

interface Frames {
  getFrame(): Frame | undefined;
  runFrame<T>(frame: Frame, work: () => T): T;
}

const FRAMES = Symbol.for("openclaw.pluginInstanceInvocation");
const CACHE = Symbol.for("openclaw.pluginCache");
const METADATA = Symbol.for("openclaw.scopedPluginMetadataSnapshot");

function hostFrames(): Frames | undefined {
  return (globalThis as { [FRAMES]?: Frames })[FRAMES];
}

export function currentFrame(): Frame | undefined {
  return hostFrames()?.getFrame();
}

/** OpenClaw 2026.9.5 keeps each of the two scopes in a storage of its own. */
function outsideSeparateScopes<T>(work: () => T): T {
  type Scope = Partial<AsyncLocalStorage<unknown>>;
  const host = globalThis as { [CACHE]?: { scope?: Scope }; [METADATA]?: Scope };
  const outside = (scope: Scope | undefined, inner: () => T): T =>
    scope?.exit ? scope.exit(inner) : inner();
  return outside(host[METADATA], () => outside(host[CACHE]?.scope, work));
}

/** Troupe's identity and grants stay as they are. */
export function withCurrentInventory<T>(work: () => T): T {
  const [frames, frame] = [hostFrames(), currentFrame()];
  if (!frames || !frame?.withScopes) return outsideSeparateScopes(work);
  return frames.runFrame(
    frame.withScopes({ ...frame, cacheScope: undefined, metadataScope: undefined }),
    work,
  );
}
