// The end of a transcript, as another agent may read it: what people and the agent said, and nothing else.
export type Line = { role: "user" | "assistant"; text: string };

interface TranscriptMessage {
  role?: string;
  display?: boolean;
  content?: string | { type: string; text?: string }[];
}

const HOST_CONTEXT = /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|$)/gs;
const CUT = "…";

/** The latest lines, oldest first, in at most `maxChars` of JSON. The oldest may have lost its start. */
export function excerptOf(messages: unknown[], maxChars: number): Line[] {
  const kept: Line[] = [];
  let room = maxChars - "[]".length;
  for (const line of (messages as TranscriptMessage[]).flatMap(spoken).reverse()) {
    const fitted = endOf(line, room);
    if (fitted) kept.unshift(fitted);
    if (fitted !== line) break;
    room -= JSON.stringify(line).length + ",".length;
  }
  return kept;
}

function spoken({ role, display, content = "" }: TranscriptMessage): Line[] {
  if ((role !== "user" && role !== "assistant") || display === false) return [];
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const whole = parts.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n");
  const text = whole.replace(HOST_CONTEXT, "").trim();
  return text ? [{ role, text }] : [];
}

function endOf(line: Line, room: number): Line | undefined {
  if (JSON.stringify(line).length <= room) return line;
  let left = room - JSON.stringify({ ...line, text: CUT }).length;
  const characters = [...line.text.slice(-room)];
  // Escapes make some characters longer than others.
  const last = characters.findLastIndex((character) => (left -= JSON.stringify(character).length - 2) < 0);
  const text = characters.slice(last + 1).join("");
  return room > 0 && text ? { ...line, text: CUT + text } : undefined;
}
