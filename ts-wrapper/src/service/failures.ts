// The words of a failed turn. The engine reads them to tell whether to wait, and until when.

export interface Failure {
  model: string;
  cause: string;
}

/** `time` is in milliseconds since 1970. One that is no date is left out. */
export function withResetTime(text: string, time = NaN): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return text;
  return `${text.replace(/[.\s]+$/, "")}. Try again at ${date.toISOString()}`;
}

export function withStatus(text: string, status?: number): string {
  return status === undefined || text.includes(`${status}`) ? text : `${status} ${text}`;
}

/** In the form that the host gives when its own fallbacks have all failed. */
export function allFailed(failures: Failure[]): string {
  if (failures.length === 1) return failures[0]?.cause ?? "";
  const parts = failures.map(({ model, cause }) => `${model}: ${cause.replaceAll(" | ", "; ")}`);
  return `All models failed (${failures.length}): ${parts.join(" | ")}`;
}
