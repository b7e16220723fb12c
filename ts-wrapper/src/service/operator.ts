// What the operator's terminal may ask of a running gateway. Each method makes one kind of request, so no
// client can play a member or report on an effect.
import { isAbsolute } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzipSync } from "node:zlib";
import { encode } from "../native/addon.ts";
import type { Attachment, Origin, Request } from "../native/generated.ts";
import type { Upkeep } from "../native/state-folder.ts";

interface Params {
  "troupe.run": {
    team: string;
    goal: string;
    project?: string;
    inputs?: Record<string, string>;
    key?: string;
    /** Full paths. */
    attach?: string[];
  };
  "troupe.team": { words: string };
  "troupe.upkeep": { packed: string };
}

export type Method = keyof Params;
export type ParamsOf<Name extends Method> = Params[Name];

type Given = Record<string, unknown>;

/** No agent of the host can have this id. The engine admits it to every team, and sends it no notices. */
const OPERATOR: Origin = { agent: "@operator" };
/** JSON takes up to six characters for each byte of a 16 MiB document. */
const UNPACKED_BYTES = 128 * 1024 * 1024;

export const METHODS: Record<Method, (params: Given) => Request | Promise<Request>> = {
  "troupe.run": (params) => ({
    type: "tool",
    origin: OPERATOR,
    tool: "team_run",
    args: {
      action: "start",
      team: textOf(params, "team"),
      goal: textOf(params, "goal"),
      ...(params.project === undefined ? {} : { project: textOf(params, "project") }),
      ...(params.inputs === undefined ? {} : { inputs: inputsOf(params) }),
      ...(params.key === undefined ? {} : { key: textOf(params, "key") }),
    },
    ...(params.attach === undefined ? {} : { attachments: attachmentsOf(params) }),
  }),
  "troupe.team": (params) => asOperator(textOf(params, "words")),
  "troupe.upkeep": (params) => unpack(textOf(params, "packed")),
};

/** `/team`, from the terminal. */
export function asOperator(words: string): Extract<Request, { type: "command" }> {
  return { type: "command", name: "team", origin: OPERATOR, authorized: true, args: words };
}

/** The gateway takes 25 MiB in a message, which a document can exceed once JSON has escaped it. */
export function pack(request: Upkeep): string {
  return gzipSync(encode(request)).toString("base64");
}

async function unpack(packed: string): Promise<Upkeep> {
  const json = await promisify(gunzip)(Buffer.from(packed, "base64"), { maxOutputLength: UNPACKED_BYTES });
  const request = JSON.parse(json.toString()) as Request | null;
  if (request?.type === "prune" || request?.type === "import") return request;
  throw new Error("troupe.upkeep only prunes and imports.");
}

/** The engine gives each its type. */
function inputsOf({ inputs }: Given): Record<string, string> {
  const isObject = typeof inputs === "object" && inputs !== null && !Array.isArray(inputs);
  if (isObject && Object.values(inputs).every((value) => typeof value === "string"))
    return inputs as Record<string, string>;
  throw new Error('"inputs" must be an object whose values are text.');
}

function attachmentsOf({ attach }: Given): Attachment[] {
  const isPath = (path: unknown): path is string => typeof path === "string" && isAbsolute(path);
  if (Array.isArray(attach) && attach.every(isPath)) return attach.map((path) => ({ path }));
  throw new Error('"attach" must be a list of full paths.');
}

function textOf(params: Given, name: string): string {
  const value = params[name];
  if (typeof value === "string" && value.trim()) return value;
  throw new Error(`"${name}" must be text, and not empty.`);
}
