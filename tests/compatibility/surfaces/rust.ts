// The Rust API, from rustdoc's JSON. It sees through macros and re-exports, and leaves out what is hidden.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { listed } from "../facts.ts";

export const RUSTDOC = join(import.meta.dirname, "../rustdoc");
export const AS_JSON = ["-Z", "unstable-options", "--output-format", "json"];

const STANDARD = ["core", "alloc", "std"];
const PROMISED_CRATES = [...STANDARD, "serde", "serde_core"];
/** Traits that only the compiler implements or names. */
const UNSTABLE_TRAITS = ["StructuralPartialEq", "TrivialClone"];
const PROMISED_AUTO_TRAITS = ["Send", "Sync"];

export async function rust() {
  const env = { ...process.env, RUSTDOC, RUSTDOCFLAGS: AS_JSON.join(" ") };
  const cargo = (words) => promisify(execFile)("cargo", words.split(" "), { env, cwd: import.meta.dirname });
  // With the examples, the dependencies get the features that Clippy has already checked them with.
  await cargo("doc --workspace --lib --examples --no-deps --locked --quiet");
  const { target_directory } = JSON.parse((await cargo("metadata --no-deps --format-version 1")).stdout);
  return ["troupe_core", "troupe_runtime"].flatMap((name) =>
    crateFacts(join(target_directory, "doc", `${name}.json`)),
  );
}

export function crateFacts(file) {
  return [...new Crate(JSON.parse(readFileSync(file, "utf8"))).facts()];
}

/** The one entry of an enum, as serde writes it. */
const tagged = (value) => (typeof value === "string" ? [value] : Object.entries(value)[0]);
const isOpen = (item) => JSON.stringify(item.attrs).includes("non_exhaustive");
const angled = (parts) => (parts.length > 0 ? `<${parts.join(", ")}>` : "");

class Crate {
  #json;
  /** Each public path, and its item. */
  #exported = [];

  constructor(json) {
    this.#json = json;
    this.#export(json.index[json.root], json.index[json.root].name);
  }

  #export(module, prefix) {
    for (const entry of this.#items(module.inner.module.items)) {
      const { use } = entry.inner;
      const item = use ? this.#json.index[use.id] : entry;
      const path = use?.is_glob ? prefix : `${prefix}::${use?.name ?? item.name}`;
      if (item?.inner.module) this.#export(item, path);
      else if (item) this.#exported.push([path, item]);
      else this.#unknown("re-export", use.source);
    }
  }

  #items(ids) {
    return ids.flatMap((id) => this.#json.index[id] ?? []);
  }

  #unknown(what, name) {
    const format = this.#json.format_version;
    throw new Error(`Teach ${import.meta.filename} the ${what} "${name}" of rustdoc's format ${format}.`);
  }

  *facts() {
    for (const [path, item] of this.#exported) {
      const [kind, inner] = tagged(item.inner);
      if (kind === "struct") yield* this.#fields(path, `struct${this.#generics(inner)}`, item, inner.kind);
      else if (kind === "enum") yield* this.#enum(path, item, inner);
      else if (kind === "trait") yield* this.#trait(path, inner);
      else yield this.#member(path, item);
      if (inner.impls) yield* this.#impls(path, item, inner.impls);
    }
  }

  /** A program may list every field of a closed struct or variant, so those are part of its own fact. */
  *#fields(path, word, item, shape) {
    const [kind, inner] = tagged(shape);
    const ids = inner?.fields ?? inner ?? [];
    const fields = this.#items(ids);
    const isClosed = !isOpen(item) && !inner?.has_stripped_fields && fields.length === ids.length;
    const names = isClosed ? listed(fields.map(({ name }) => name)) : "..";
    yield `${path}: ${word}${inner || !isClosed ? (kind === "tuple" ? ` (${names})` : ` {${names}}`) : ""}`;
    for (const field of fields) yield `${path}.${field.name}: ${this.#type(field.inner.struct_field)}`;
  }

  *#enum(path, item, inner) {
    const variants = this.#items(inner.variants);
    const names = isOpen(item) ? ".." : listed(variants.map(({ name }) => name));
    yield `${path}: enum${this.#generics(inner)} {${names}}`;
    for (const variant of variants)
      yield* this.#fields(`${path}::${variant.name}`, "variant", variant, variant.inner.variant.kind);
  }

  *#trait(path, inner) {
    const items = this.#items(inner.items);
    const words = [inner.is_unsafe && "unsafe", inner.is_dyn_compatible && "dyn", "trait"].filter(Boolean);
    yield `${path}: ${words.join(" ")}${this.#generics(inner)}`;
    const required = items.filter((item) => !item.inner.function?.has_body).map(({ name }) => name);
    yield `${path} requires: ${listed([...required, ...inner.bounds.map((bound) => this.#bound(bound))])}`;
    for (const item of items) yield this.#member(`${path}::${item.name}`, item);
  }

  *#impls(path, owner, ids) {
    const traits = [];
    for (const { impl } of this.#items(ids).map(({ inner }) => inner)) {
      if (impl.trait && !this.#isPromised(impl)) continue;
      const target = impl.for.resolved_path;
      const own = `${path}${this.#arguments(target?.args)}`;
      const bounds = impl.is_synthetic ? "" : this.#generics(impl).replace(/^<\w+>$/, "");
      if (!impl.trait)
        yield* this.#items(impl.items).map((it) => this.#member(`${own}::${it.name}`, it, bounds));
      else if (target?.id !== owner.id) continue;
      else if (own === path || !bounds) traits.push([own, this.#path(impl.trait)]);
      else yield `${own} with ${this.#path(impl.trait)}: ${bounds}`;
    }
    for (const [own, entries] of Map.groupBy(traits, ([own]) => own))
      yield `${own} implements: ${listed(entries.map(([, name]) => name))}`;
  }

  #isPromised({ trait, blanket_impl, is_negative, is_synthetic }) {
    const { path } = this.#json.paths[trait.id];
    if (blanket_impl || is_negative) return false;
    if (is_synthetic) return PROMISED_AUTO_TRAITS.includes(path.at(-1));
    const isOurs = path[0].startsWith("troupe_") || this.#json.paths[trait.id].crate_id === 0;
    return isOurs || (PROMISED_CRATES.includes(path[0]) && !UNSTABLE_TRAITS.includes(path.at(-1)));
  }

  #member(path, item, bounds = "") {
    const [kind, inner] = tagged(item.inner);
    if (kind === "constant" || kind === "assoc_const") return `${path}: const ${this.#type(inner.type)}`;
    if (kind === "type_alias") return `${path}: type${this.#generics(inner)} = ${this.#type(inner.type)}`;
    if (kind !== "function") this.#unknown("item", kind);
    const words = ["const", "async", "unsafe"].filter((word) => inner.header[`is_${word}`]);
    const { inputs, output } = inner.sig;
    const input = ([name, type]) =>
      name === "self" ? this.#type(type).replace("Self", "self") : this.#type(type);
    const signature = `fn${this.#generics(inner)}(${inputs.map(input).join(", ")})${this.#output(output)}`;
    return `${path}: ${[bounds, ...words, signature].filter(Boolean).join(" ")}`;
  }

  #output(type) {
    return type ? ` -> ${this.#type(type)}` : "";
  }

  #generics({ generics: { params, where_predicates } }) {
    const bounded = (name, bounds) => (bounds?.length ? `${name}: ${this.#bounds(bounds)}` : name);
    const named = params.filter(({ kind }) => !kind.type?.is_synthetic);
    const clauses = where_predicates.map(
      ({ bound_predicate: it }) => it ?? this.#unknown("clause", JSON.stringify(where_predicates)),
    );
    return angled([
      ...named.map(({ name, kind }) => bounded(name, kind.type?.bounds)),
      ...clauses.map(({ type, bounds }) => bounded(this.#type(type), bounds)),
    ]);
  }

  #bounds(bounds) {
    return bounds.map((bound) => this.#bound(bound)).join(" + ");
  }

  #bound({ trait_bound, outlives, use }) {
    if (!trait_bound) return outlives ?? `use${angled(use.map((captured) => tagged(captured).at(-1)))}`;
    return (trait_bound.modifier === "maybe" ? "?" : "") + this.#path(trait_bound.trait);
  }

  #type(type) {
    const [kind, inner] = tagged(type);
    switch (kind) {
      case "primitive":
      case "generic":
        return inner;
      case "resolved_path":
        return this.#path(inner);
      case "borrowed_ref":
        return `&${inner.lifetime ? `${inner.lifetime} ` : ""}${inner.is_mutable ? "mut " : ""}${this.#type(inner.type)}`;
      case "slice":
        return `[${this.#type(inner)}]`;
      case "array":
        return `[${this.#type(inner.type)}; ${inner.len}]`;
      case "tuple":
        return `(${inner.map((part) => this.#type(part)).join(", ")})`;
      case "impl_trait":
        return `impl ${this.#bounds(inner)}`;
      case "dyn_trait":
        return `dyn ${inner.traits.map(({ trait }) => this.#path(trait)).join(" + ")}`;
      default:
        return this.#unknown("type", kind);
    }
  }

  /** Types go by their public names, since the modules that define them are private, in `std` too. */
  #path({ id, args }) {
    const exported = this.#exported.find(([, item]) => item.id === id);
    if (exported) return exported[0].replace(/^\w+::/, "") + this.#arguments(args);
    const { path, crate_id } = this.#json.paths[id] ?? this.#unknown("private type", id);
    if (crate_id === 0) throw new Error(`${path.join("::")} is in the public API, but is not exported.`);
    const prefix = PROMISED_CRATES.includes(path[0]) ? "" : `${path[0]}::`;
    return prefix + path.at(-1) + this.#arguments(args);
  }

  #arguments(args) {
    if (!args) return "";
    const [kind, inner] = tagged(args);
    if (kind === "parenthesized")
      return `(${inner.inputs.map((type) => this.#type(type)).join(", ")})${this.#output(inner.output)}`;
    return angled([
      ...inner.args.flatMap(({ type }) => (type ? [this.#type(type)] : [])),
      ...inner.constraints.map(({ name, binding }) => `${name} = ${this.#type(binding.equality.type)}`),
    ]);
  }
}
