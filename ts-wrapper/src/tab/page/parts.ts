// The pieces that several pages use.
import { h, type Child } from "./dom.ts";
import type { Answer } from "./feed.ts";
import type { Tone } from "./states.ts";

export function card(title: string, tools: Child, ...body: Child[]): Child {
  const head = h("div", { class: "head" }, h("h2", {}, title), tools);
  return h("section", { class: "card", "aria-label": title, "data-key": title }, head, body);
}

export function notice(tone: Tone, title: string, ...lines: string[]): Child {
  const props = { class: `notice ${tone}`, "aria-label": title, "data-key": title };
  return h("section", props, h("h2", {}, title), prose(lines.join("\n")));
}

/** Text of any length, with its line breaks. */
export function prose(text: string): Child {
  return h("p", { class: "prose" }, text);
}

export function empty(title: string, hint?: string): Child {
  return h("p", { class: "empty" }, h("strong", {}, title), hint);
}

/** `show` of the view once it has come, or else why it has not. */
export function loaded<View>({ view, error }: Answer<View>, show: (view: View) => Child): Child {
  if (error) return notice("danger", "This cannot be shown", error);
  return view ? show(view) : h("p", { class: "empty" }, "Loading…");
}

export function table(headings: string[], rows: Child[]): Child {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  return h("div", { class: "wide" }, h("table", {}, head, h("tbody", {}, rows)));
}
