// A run's branch, and what the run or one of its tasks changed.
import type { BranchView, DiffView, RunView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { count, number } from "./format.ts";
import { card, empty, loaded, prose } from "./parts.ts";
import { stretchesOf } from "./patch.ts";

const DIFF_ID = "diff";
/** The Control UI's sandbox lets the page open no window. */
const LINK_HINT = "If a click does nothing, right-click to open it or copy its address.";

export function branchCard(app: App, { id, branch }: RunView): Child {
  if (!branch) return null;
  const { name, project, base, files_changed, hand_over } = branch;
  const facts = [
    h("span", { class: "id" }, name),
    h("span", {}, base === null ? `Not made in ${project} yet` : `In ${project}, from ${base}`),
    pullRequest(branch),
  ];
  const shipping = branch.is_shipping ? "It is being pushed." : branch.shipment?.text;
  return card(
    "Branch",
    files_changed > 0 && diffButton(app, id, files_changed),
    h(
      "div",
      { class: "branch" },
      h("p", { class: "facts" }, facts),
      hand_over && prose(hand_over),
      shipping && prose(shipping),
    ),
  );
}

/** The address comes from a server, so only a web address becomes a link. */
function pullRequest({ shipment }: BranchView): Child {
  const href = shipment?.pull_request;
  return (
    href &&
    /^https?:\/\//.test(href) &&
    h("a", { href, target: "_blank", rel: "noopener noreferrer", title: LINK_HINT }, href)
  );
}

/** `id` is a run's or a task's. */
export function diffButton({ choose }: App, id: string, files: number): Child {
  const onclick = (): void => {
    choose({ diff: id });
    document.getElementById(DIFF_ID)?.scrollIntoView({ block: "nearest" });
  };
  return h("button", { onclick }, `Show the diff of ${count(files, "file")}`);
}

/** A diff can be large, so it is fetched only while it is on show. */
export function diffCard({ feed, choices: { diff: id }, choose }: App, run: RunView): Child {
  if (!id) return null;
  const answer = feed.read({ of: "diff", id }, { final: Boolean(run.branch?.hand_over) });
  const close = h("button", { onclick: () => choose({ diff: undefined }) }, "Close");
  const tools = [answer.view && totals(answer.view), close];
  return h("div", { id: DIFF_ID, "data-key": DIFF_ID }, card(`Diff of ${id}`, tools, loaded(answer, patch)));
}

function totals({ files_changed, added, removed }: DiffView): Child {
  return h(
    "span",
    { class: "muted" },
    `${count(files_changed, "file")}, +${number(added)} −${number(removed)}`,
  );
}

function patch({ files_changed, patch, is_cut, from, to }: DiffView): Child {
  if (files_changed === 0) return empty("No file changed");
  const lines = stretchesOf(patch).map(({ kind, text }) => h("span", { class: kind }, text));
  return [
    h("pre", { class: "patch", tabindex: 0 }, h("code", {}, lines)),
    is_cut &&
      h(
        "p",
        { class: "foot" },
        `It is cut short. For all of it, run this in the repository: git diff ${from} ${to}`,
      ),
  ];
}
