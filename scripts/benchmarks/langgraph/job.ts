// What each side is given as its first argument, and what it prints. Its second argument is a folder for its state.

export type Job = { runs: number } & (
  | { kind: "stages"; goal: string; roles: Record<string, string> }
  | { kind: "fan-out"; items: number; parallel: number }
);

export interface Reading {
  /** Of the timed runs together. The times are in microseconds. */
  steps: number;
  wall: number;
  cpu: number;
  /** Resident memory in MB: before the framework was loaded, and at its highest. */
  bare: number;
  peak: number;
}
