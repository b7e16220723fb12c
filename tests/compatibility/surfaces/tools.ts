// The tools that models call: who has each, its parameters, and the fields of its replies.
import "../../wrapper/support/staged.ts";
import TAKEN from "../../../docs/tools.json" with { type: "json" };
import { Config } from "../../../ts-wrapper/src/native/addon.ts";
import { listed, rulesOf, shapeOf } from "../facts.ts";
import { HOST } from "../tour.ts";

/** Fields that only tell a model what to do next. */
const ADVICE = /[ .](hint|more|next|note|shortened): string$/;

export function tools({ stateDir, steps }) {
  const config = new Config(HOST, stateDir);
  const wakes = steps.flatMap(({ effects }) => effects).filter(({ type }) => type === "wake");
  const woken = (member) => wakes.find(({ to }) => to === member);
  const callers = { requester: { agent: "main" }, member: woken("dev/web"), spawner: woken("dev/lead") };
  const offers = Object.entries(callers).flatMap(([caller, { agent, session }]) =>
    config
      .toolsFor({ agent, session })
      .flatMap((tool) => [`${tool.name} is for a ${caller}`, ...toolFacts(tool)]),
  );
  const replies = steps.flatMap(({ line: { tool, args }, reply }) => {
    const call = [tool, args?.action, args?.store, args?.source].filter(Boolean).join(" ");
    return tool ? [...shapeOf(reply, `${call} →`)] : [];
  });
  // A caller is offered only the fields that it needs, and may still send the others.
  return [...offers, ...TAKEN.flatMap(toolFacts), ...replies.filter((fact) => !ADVICE.test(fact))];
}

export function toolFacts({ name, parameters }) {
  return [...rulesOf(parameters, name), ...requirements(parameters, name)];
}

function* requirements({ properties, required = [], items }, path) {
  if (items) yield* requirements(items, `${path}[]`);
  if (properties) yield `${path} requires: ${listed(required)}`;
  for (const [key, property] of Object.entries(properties ?? {}))
    yield* requirements(property, `${path}.${key}`);
}
