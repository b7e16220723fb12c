// The Node harness, and the JSON that hosts and scripts exchange, from the package's type declarations.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { DIST } from "../../wrapper/support/staged.ts";
import { listed } from "../facts.ts";

const VIEWS = ["TeamsView", "RunPage", "TasksView", "TurnsView", "ActivityPage", "ChatsView"];
const REPLIES = ["Verdict", "CommandReply", "Pruned", "ToolDefinition", "DoctorReport", "ImportPlan"];

const declared = (name) =>
  readFileSync(join(DIST, "types", name === "harness" ? "" : "native", `${name}.d.ts`), "utf8");

export async function node() {
  const { exports } = JSON.parse(readFileSync(join(DIST, "package.json"), "utf8"));
  const harness = await import(pathToFileURL(join(DIST, "harness.js")));
  return [
    ...Object.keys(exports).map((path) => `package exports ${path}`),
    ...Object.entries(harness).map(([name, value]) => `export ${name}: ${typeof value}`),
    ...moduleFacts(declared("harness"), declared("views")),
  ];
}

export function protocol() {
  const types = new Declarations(declared("generated"), ["Request(import)"]);
  types.follow("Request", "in");
  for (const name of ["Effect", ...REPLIES, ...VIEWS]) types.follow(name, "out");
  return types.facts;
}

/** The exports of the first source. The others hold types that it uses. */
export function moduleFacts(source, ...others) {
  const types = new Declarations([source, ...others].join("\n"));
  for (const statement of parse(source).statements) {
    const isExported = statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
    const names = isExported ? [statement] : (statement.exportClause?.elements ?? []);
    types.facts.push(...names.map(({ name }) => `export type ${name.text}`));
    if (isExported && ts.isClassDeclaration(statement)) types.follow(statement.name.text, "out");
  }
  return types.facts;
}

const parse = (source) => ts.createSourceFile("types.d.ts", source, ts.ScriptTarget.Latest, true);
const textOf = (node) => node.getText().replace(/\s+/g, " ");
const isChoice = (node) => ts.isLiteralTypeNode(node) && ts.isStringLiteral(node.literal);
const isNull = (node) => textOf(node) === "null";

/** What goes "in" may come to require less, and what comes "out" may come to give more. */
class Declarations {
  facts = [];
  #named;
  #private;
  #seen = new Set();

  constructor(source, privatePaths = []) {
    this.#named = new Map(parse(source).statements.map((statement) => [statement.name?.text, statement]));
    this.#private = privatePaths;
  }

  follow(name, way) {
    const declaration = this.#named.get(name);
    if (!declaration || this.#seen.has(`${name} ${way}`)) return;
    this.#seen.add(`${name} ${way}`);
    this.#type(declaration.type ?? declaration, name, way);
  }

  #type(node, path, way) {
    const options = ts.isUnionTypeNode(node) ? node.types : [node];
    const tagOf = (option) => option.members?.find(({ type }) => isChoice(type))?.type.literal.text;
    if (options.every(isChoice)) {
      this.facts.push(...options.map(({ literal }) => `${path} = ${literal.text}`));
    } else if (options.length > 1 && options.every(tagOf)) {
      for (const option of options) this.#members(option.members, `${path}(${tagOf(option)})`, way);
    } else if (node.members) {
      this.#members(node.members, path, way);
    } else {
      this.facts.push(`${path}: ${textOf(node)}`);
      this.#references(node, way);
    }
  }

  #references(node, way) {
    if (ts.isTypeReferenceNode(node)) this.follow(textOf(node.typeName), way);
    node.forEachChild((child) => this.#references(child, way));
  }

  #members(members, path, way) {
    if (this.#private.includes(path)) return;
    const fields = members.filter((member) => !member.parameters && !ts.isPrivateIdentifier(member.name));
    for (const field of fields) this.#type(field.type, `${path}.${field.name.text}`, way);
    for (const method of members.filter((member) => member.parameters))
      this.#method(method, `${path}.${method.name?.text ?? "constructor"}`);
    // The engine takes a missing field for null.
    const isNeeded = ({ type }) => way === "out" || !type.types?.some(isNull);
    const present = fields.filter((field) => !field.questionToken && isNeeded(field));
    this.facts.push(
      `${path} ${way === "in" ? "requires" : "gives"}: ${listed(present.map(({ name }) => name.text))}`,
    );
  }

  #method({ typeParameters = [], parameters, type }, path) {
    typeParameters.forEach(({ constraint }, index) => this.#type(constraint, `${path}<${index}>`, "in"));
    parameters.forEach((parameter, index) => this.#type(parameter.type, `${path}(${index})`, "in"));
    const required = parameters.flatMap(({ questionToken }, index) => (questionToken ? [] : [index]));
    this.facts.push(`${path} requires: ${listed(required)}`);
    if (type) this.#type(type, `${path}()`, "out");
  }
}
