// What Discord accepts in a message, and how its client shows one.
import type { Button, ChatFile, Content } from "./chat.ts";

export const EPHEMERAL = 1 << 6;
/** The message is laid out by its components alone. Once set, it cannot be taken off. */
export const COMPONENTS_V2 = 1 << 15;

const ROW = 1;
const BUTTON = 2;
const TEXT_DISPLAY = 10;
const MAX_FILE_BYTES = 10 * 1024 * 1024;

export interface Component {
  type: number;
  content?: string;
  label?: string;
  custom_id?: string;
  components?: Component[];
  accessory?: Component;
}

export interface Layout {
  content: string;
  components: Component[];
  flags: number;
}

/** The body of a request that makes or edits a message. */
export interface Draft {
  content?: string | null;
  components?: Component[] | null;
  flags?: number;
  nonce?: string;
  enforce_nonce?: boolean;
  files?: ChatFile[];
}

export class DiscordError extends Error {
  readonly status: number;
  readonly body: object;

  constructor(status: number, code: number, message: string, more: object = {}) {
    super(message);
    this.status = status;
    this.body = { message, code, ...more };
  }
}

/** The layout that `draft` gives a new message, or one that had `before`. Throws what Discord refuses. */
export function layoutOf(draft: Draft, before: Layout = { content: "", components: [], flags: 0 }): Layout {
  const layout = {
    content: draft.content === undefined ? before.content : (draft.content ?? ""),
    components: draft.components === undefined ? before.components : (draft.components ?? []),
    flags: (draft.flags ?? before.flags) | (before.flags & (COMPONENTS_V2 | EPHEMERAL)),
  };
  checkText(layout);
  checkComponents(layout);
  checkFiles(draft.files ?? []);
  if (!layout.content.trim() && layout.components.length === 0 && !draft.files?.length)
    throw new DiscordError(400, 50006, "Cannot send an empty message");
  return layout;
}

export function contentOf(layout: Layout, nameOf: (userId: string) => string | undefined): Content {
  const all = flatten(layout.components);
  const text = [layout.content, ...all.map(({ content }) => content)]
    .filter(Boolean)
    .join("\n")
    .replace(
      /(```.*?```|`[^`\n]*`)|\\([^\w\s]|_)|<@!?(\d+)>/gs,
      (whole, code?: string, escaped?: string, id?: string) =>
        code ?? escaped ?? `@${nameOf(id ?? "") ?? whole}`,
    );
  const buttons = all
    .filter(({ type }) => type === BUTTON)
    .map(({ label = "", custom_id: data = "" }): Button => ({ label, data }));
  return { text, buttons };
}

function checkText({ content, components, flags }: Layout): void {
  if (content && flags & COMPONENTS_V2)
    throw invalid("content", "The 'content' field cannot be used when using MessageFlags.IS_COMPONENTS_V2");
  if (length(content) > 2000) throw invalid("content", "Must be 2000 or fewer in length.");
  const displayed = flatten(components).map((component) => component.content ?? "");
  if (length(displayed.join("")) > 4000)
    throw invalid("components", "Components displayable text size exceeds maximum size of 4000");
}

function checkComponents({ components, flags }: Layout): void {
  const all = flatten(components);
  const ids = all.flatMap(({ custom_id }) => custom_id ?? []);
  const rules: [isBroken: boolean, message: string][] = [
    flags & COMPONENTS_V2
      ? [all.length > 40, "Total number of components cannot exceed 40"]
      : [
          components.length > 5 || components.some(({ type }) => type !== ROW),
          "Must be at most 5 action rows.",
        ],
    [
      all.some(({ type, components: row = [] }) => type === ROW && !within(row.length, 5)),
      "Must be between 1 and 5 in length.",
    ],
    [
      all.some(({ type, content = "" }) => type === TEXT_DISPLAY && !content),
      "Must be between 1 and 4000 in length.",
    ],
    [all.some(({ label = "" }) => length(label) > 80), "Must be 80 or fewer in length."],
    [ids.some((id) => !within(id.length, 100)), "Must be between 1 and 100 in length."],
    [new Set(ids).size < ids.length, "Component custom id cannot be duplicated"],
  ];
  const [, message] = rules.find(([isBroken]) => isBroken) ?? [];
  if (message) throw invalid("components", message);
}

function checkFiles(files: ChatFile[]): void {
  if (files.length > 10) throw invalid("attachments", "Must be 10 or fewer in length.");
  if (files.some(({ bytes }) => bytes.length > MAX_FILE_BYTES))
    throw new DiscordError(413, 40005, "Request entity too large");
}

function invalid(field: string, message: string): DiscordError {
  return new DiscordError(400, 50035, "Invalid Form Body", {
    errors: { [field]: { _errors: [{ message }] } },
  });
}

function flatten(components: Component[]): Component[] {
  return components.flatMap((one) => [one, ...flatten([one.components ?? [], one.accessory ?? []].flat())]);
}

function length(text: string): number {
  return Array.from(text).length;
}

function within(count: number, most: number): boolean {
  return count >= 1 && count <= most;
}
