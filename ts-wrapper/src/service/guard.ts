// Ends a child's process group if the gateway dies, which a process that was killed cannot do itself.
import { spawn } from "node:child_process";

/** From SIGTERM to SIGKILL. */
export const GRACE_S = 3;
/**
 * The guard's input is a pipe from the gateway, so it ends without a line only if the gateway has died.
 * Acting at once, the guard never has to ask whether an old process id still means the same process.
 */
const GUARD = `read -r _ || { kill -s TERM -- "-$1" && sleep ${GRACE_S} && kill -s KILL -- "-$1"; }`;

/** Gives the function to call once the group is gone. */
export function guardGroup(group: number): () => void {
  const guard = spawn("/bin/sh", ["-c", GUARD, "troupe-guard", `${group}`], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // The work can do without its guard.
  guard.on("error", () => {}).stdin?.on("error", () => {});
  return () => void guard.stdin?.end("done\n");
}
