// The C header. The tests of c-binding link each function that is listed here against the library.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const HEADER = readFileSync(join(import.meta.dirname, "../../../c-binding/include/troupe.h"), "utf8");

export function c(header = HEADER) {
  const code = header.replace(/\/\*.*?\*\//gs, "").replace(/^#.*$/gm, "");
  const all = (pattern, fact) => [...code.matchAll(pattern)].map(([, ...parts]) => fact(...parts));
  const typeOf = (parameter) => (parameter === "void" ? parameter : parameter.replace(/\w+$/, "").trim());
  const types = (parameters) => parameters.split(",").map(typeOf).join(", ");
  return [
    ...all(/^\s*(TROUPE_\w+) = (-?\d+)/gm, (name, value) => `${name}: ${value}`),
    ...all(/^typedef (.+) (\w+);/gm, (type, name) => `${name}: ${type}`),
    ...all(
      /^([\w *]+?) ?(troupe_\w+)\(([^)]*)\);/gm,
      (result, name, parameters) => `${name}: ${result} (${types(parameters)})`,
    ),
  ];
}
