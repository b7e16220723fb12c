// A service that a reload starts inherits that reload's inventory of plugins, which the host then retires.
// From there on a completion fails, and so do the host's hooks on a turn's end. The host steps out of that
// scope for its own long-lived work, but its SDK has no call for that, so this does the same by hand.

interface Frame {
  gatewayScope?: unknown;
  withScopes(scopes: object): Frame;
}

interface Frames {
  getFrame(): Frame | undefined;
  runFrame<T>(frame: Frame, work: () => T): T;
}

const FRAMES = Symbol.for("openclaw.pluginInstanceInvocation");

function hostFrames(): Frames | undefined {
  return (globalThis as { [FRAMES]?: Frames })[FRAMES];
}

export function currentFrame(): Frame | undefined {
  return hostFrames()?.getFrame();
}

/** Troupe's identity and grants stay as they are. */
export function withCurrentInventory<T>(work: () => T): T {
  const [frames, frame] = [hostFrames(), currentFrame()];
  if (!frames || !frame) return work();
  return frames.runFrame(
    frame.withScopes({ ...frame, cacheScope: undefined, metadataScope: undefined }),
    work,
  );
}
