// The switches in force, and the chains of hand-offs that have not ended.
import type { ChainView, HandoffView, SwitchView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { date } from "./format.ts";
import { card, empty, loaded, prose, table } from "./parts.ts";
import { badge, HANDOFF_LOOKS } from "./states.ts";

export function chatsPage({ feed }: App): Child {
  return loaded(feed.read({ of: "chats" }), ({ switches, chains }) => [
    card(
      "Switches",
      null,
      switches.length > 0
        ? table(["Chat", "Account", "Agent", "Switched by", "Since"], switches.map(switchRow))
        : empty(
            "No chat is switched",
            "With “switching” in Troupe’s config, /agent changes who answers a chat.",
          ),
    ),
    card(
      "Hand-offs",
      null,
      chains.length > 0
        ? chains.map(chain)
        : empty(
            "No hand-off is under way",
            "With “handoff” in Troupe’s config, bots in a group can pass work to each other.",
          ),
    ),
  ]);
}

function switchRow({ room, account, agent, sender, rule, since }: SwitchView): Child {
  const cause = [sender, rule ? `rule ${rule}` : "/agent"].filter(Boolean).join(", with ");
  return h(
    "tr",
    { "data-key": `${room} ${account}` },
    h("td", { class: "id" }, room),
    h("td", {}, account),
    h("td", {}, h("strong", {}, agent)),
    h("td", {}, cause),
    h("td", { class: "muted" }, date(since)),
  );
}

function chain({ id, room, initiator, started_at, handoffs }: ChainView): Child {
  const facts = [
    h("span", { class: "id" }, id),
    h("span", { class: "id" }, room),
    h("span", {}, `Begun by ${initiator}, ${date(started_at)}`),
  ];
  return h(
    "article",
    { class: "chain", "data-key": id },
    h("p", { class: "facts" }, facts),
    h("ol", {}, handoffs.map(handoff)),
  );
}

function handoff({ id, from, to, task, status, text }: HandoffView): Child {
  const look = HANDOFF_LOOKS[status];
  return h(
    "li",
    { class: look.tone, "data-key": id },
    h("div", { class: "line" }, h("strong", {}, h("bdi", {}, from), " → ", h("bdi", {}, to)), badge(look)),
    prose(task),
    text && h("div", { class: "muted" }, prose(text)),
  );
}
