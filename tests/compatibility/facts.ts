// A surface is a list of facts, each a line: `subject`, or `subject: value`. A release promises them all.

const items = (value) => value.split(", ").filter((item) => item !== "nothing");
const isWithin = (few, many) => items(few).every((item) => items(many).includes(item));
const bounds = (value) => value.split("..").map(Number);

/** The changes of a value that break nobody, by the last word of its subject. */
const HARMLESS = {
  requires: (then, now) => isWithin(now, then),
  gives: isWithin,
  implements: isWithin,
  range: (then, now) => bounds(now)[0] <= bounds(then)[0] && bounds(now)[1] >= bounds(then)[1],
};

export const listed = (names) => [...new Set(names)].sort().join(", ") || "nothing";

export const sorted = (facts) => [...new Set(facts)].sort();

function split(fact) {
  const at = fact.indexOf(": ");
  return at < 0 ? [fact] : [fact.slice(0, at), fact.slice(at + 2)];
}

/** The promised facts that no longer hold, each with what became of it. New facts break nothing. */
export function breaks(promised, current) {
  const bySubject = Map.groupBy(sorted(current).map(split), ([subject]) => subject);
  return sorted(promised).flatMap((fact) => {
    const [subject, then] = split(fact);
    const values = bySubject.get(subject)?.map(([, value]) => value);
    if (!values) return [`gone: ${fact}`];
    const isHarmless = HARMLESS[subject.split(" ").at(-1)];
    const holds = (now) => then === undefined || now === then || (now && isHarmless?.(then, now));
    return values.some(holds) ? [] : [`changed: ${fact}, which is now ${values.join(" or ") || "unknown"}`];
  });
}

/** The fields whose values a program may compare, unless they hold a sentence. */
const CHOICES = /[. ](category|kind|outcome|reason|routing_reason|severity|source|status|store|turn|type)$/;

/** The fields of a JSON value, with their types. A null says only that its field is there. */
export function* shapeOf(value, path) {
  if (value === null) {
    yield path;
  } else if (Array.isArray(value)) {
    yield `${path}: array`;
    for (const item of value) yield* shapeOf(item, `${path}[]`);
  } else if (typeof value === "object") {
    const joint = /[→←]$/.test(path) ? " " : ".";
    for (const [key, item] of Object.entries(value)) yield* shapeOf(item, path + joint + key);
  } else {
    yield `${path}: ${typeof value}`;
    if (CHOICES.test(path) && /^[\w-]+$/.test(value)) yield `${path} = ${value}`;
  }
}

/** What a JSON Schema lets in. */
export function* rulesOf(schema, path) {
  const below = (key) => (path ? `${path}.${key}` : key);
  if (path) yield schema.type ? `${path}: ${schema.type}` : path;
  for (const choice of schema.enum ?? []) yield `${path} = ${choice}`;
  if (schema.type === "integer") yield `${path} range: ${schema.minimum ?? 0}..${schema.maximum ?? Infinity}`;
  if (schema["x-shorthand"]) yield `${path} as a string: ${schema["x-shorthand"]}`;
  if (schema["x-switch"]) yield `${path} as a boolean`;
  if (schema.items) yield* rulesOf(schema.items, `${path}[]`);
  if (schema.additionalProperties) yield* rulesOf(schema.additionalProperties, below("*"));
  for (const [key, property] of Object.entries(schema.properties ?? {})) yield* rulesOf(property, below(key));
}

/** Sorted, and without a bare subject that another fact says more about. */
export function written(facts) {
  const all = sorted(facts);
  const described = new Set(all.map(split).flatMap(([subject, value]) => (value ? [subject] : [])));
  return all.filter((fact) => !described.has(fact)).join("\n") + "\n";
}
