// The model of the rooms' gateway. It names itself and echoes the message, unless a test steers it.
const rules = new Set();

/** The person's own words: the prompt's last line, without what the host and Troupe put around them. */
export function heard({ prompt }) {
  const lines = prompt.split("\n").filter((line) => line.trim() && !line.startsWith("Runtime: "));
  return (lines.at(-1) ?? "").replace(/^\[\w{3} \d{4}-[^\]]*\] /, "");
}

/**
 * Picks model calls by `model`, by `text`, a part of the message or a pattern, by `prompt`, a pattern for the
 * whole prompt, and by a run's `goal`, which stands in the system prompt. Each may be left out.
 */
export function about({ model, text = "", prompt, goal }) {
  const matches = (call) =>
    (!model || call.model === model) &&
    (!goal || call.system.includes(goal)) &&
    (!prompt || prompt.test(call.prompt)) &&
    (typeof text === "string" ? heard(call).includes(text) : text.test(heard(call)));
  return Object.assign(matches, {
    toString: () => `a call to ${model ?? "any model"} about ${goal ?? prompt ?? text}`,
  });
}

export const echo = (call) => ({ say: `${call.model} heard: ${heard(call)}` });
export const fail = () => ({ fail: 400 });
export const pass = () => ({ say: "NO_REPLY" });
export const useTool = (name, args) => (call) => (call.step === 0 ? { call: name, args } : undefined);

/** For the length of the test, `behave` answers the calls that match. Where it returns nothing, they echo. */
export function steer(t, which, behave) {
  const rule = { matches: about(which), behave };
  rules.add(rule);
  t.after(() => rules.delete(rule));
}

/** Blocks the calls that match until the returned function is called, if need be with another behaviour. */
export function block(t, which) {
  const { promise, resolve } = Promise.withResolvers();
  const release = (behave = echo) => resolve(behave);
  steer(t, which, async (call) => (await promise)(call));
  t.after(() => release());
  return release;
}

export async function script(call) {
  const rule = [...rules].findLast(({ matches }) => matches(call));
  return (await rule?.behave(call)) ?? echo(call);
}
