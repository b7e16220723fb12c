// The way in. The runner and its two SDKs are a bundle of their own, which the first turn loads.
import type { CliLaunch } from "../native/generated.ts";
import type { EffectOf, Host, Report } from "../service/ports.ts";
import { NOTHING } from "../service/usage.ts";
import { messageOf } from "../base/util.ts";
import { turnsFolder } from "./folders.ts";

export interface CliHost extends Pick<Host, "stateDir" | "log"> {
  /** The path of the `troupe` command. */
  troupe: string;
}

export type RunCliTurn = (
  turn: EffectOf<"wake">,
  cli: CliLaunch,
  signal: AbortSignal,
) => Promise<Report<"turn_ended">>;

/** Like `Turns.run`, it never rejects. */
export function cliTurns(host: CliHost): RunCliTurn {
  let swept: Promise<void> | undefined;
  const underWay = new Set<{ member: string; signal: AbortSignal; ended: Promise<unknown> }>();

  const run: RunCliTurn = async (turn, cli, signal) => {
    // An aborted process takes a moment to die, and must not share the folder with its replacement.
    const dying = [...underWay].filter((other) => other.member === turn.to && other.signal.aborted);
    try {
      const { sweepTurns } = await import("./tool-socket.ts");
      // Whatever is there before the first turn was left by a crash.
      await (swept ??= sweepTurns(turnsFolder(host.stateDir)));
      await Promise.all(dying.map(({ ended }) => ended));
      const { runTurn } = await import("./runner.ts");
      return await runTurn(host, turn, cli, signal);
    } catch (error) {
      return { outcome: "error", text: messageOf(error), ...NOTHING };
    }
  };

  return (turn, cli, signal) => {
    const entry = { member: turn.to, signal, ended: run(turn, cli, signal) };
    underWay.add(entry);
    return entry.ended.finally(() => underWay.delete(entry));
  };
}
