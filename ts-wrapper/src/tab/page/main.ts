// The tab's page. It is drawn whole from the feed and the reader's choices, and patched into the document.
import type { App, Choices } from "./app.ts";
import { chatsPage } from "./chats.ts";
import { costsPage } from "./costs.ts";
import { h, patch, type Child } from "./dom.ts";
import { Feed } from "./feed.ts";
import { measureGraph } from "./graph.ts";
import { notice } from "./parts.ts";
import { runPage } from "./run.ts";
import { runsPage } from "./runs.ts";
import { schedulesPage } from "./schedules.ts";
import { followTheme } from "./theme.ts";

const CONNECTIONS = {
  connecting: { word: "Connecting", tone: "idle" },
  live: { word: "Live", tone: "ok" },
  lost: { word: "Offline", tone: "danger" },
  refused: { word: "Offline", tone: "danger" },
};
const RUNS = { href: "#runs", words: "Runs", show: runsPage };
const PAGES = [
  RUNS,
  { href: "#schedules", words: "Schedules", show: schedulesPage },
  { href: "#costs", words: "Costs", show: costsPage },
  { href: "#chats", words: "Switches and hand-offs", show: chatsPage },
];
const LOST = "What is shown may be out of date. The tab keeps trying.";
const REFUSED =
  "The browser may be blocking third-party cookies, as a private window does. The Control UI shows this tab in a sandbox, so the gateway's own cookie counts as one. Allow them for this site, and reload.";

const root = document.getElementById("app")!;
const choices: Choices = { pages: [], itemPage: 0, moreActivity: 0, graphTop: 0, graphWidth: 0 };
const feed = new Feed(draw);
const app: App = { feed, choices, choose };
let following = new AbortController();

function choose(changes: Partial<Choices>): void {
  Object.assign(choices, changes);
  draw();
}

function draw(): void {
  patch(root, h("div", {}, feed.track(page)));
  measureGraph(app);
}

function page(): Child {
  const [, run] = /^#runs\/(\w+)$/.exec(location.hash) ?? [];
  const current = PAGES.find(({ href }) => href === location.hash) ?? RUNS;
  const { word, tone } = CONNECTIONS[feed.status];
  const body = (): Child => (run ? runPage(app, run) : current.show(app));
  const links = PAGES.map(({ href, words }) =>
    h("a", { href, "aria-current": href === current.href && "page" }, words),
  );
  return [
    h("header", {}, h("nav", {}, links), h("span", { class: `connection ${tone}`, role: "status" }, word)),
    h(
      "main",
      { "data-key": location.hash },
      feed.status === "lost" && notice("danger", "The gateway cannot be reached", LOST),
      feed.status === "refused" ? notice("danger", "The tab cannot load its data", REFUSED) : body(),
    ),
  ];
}

/** A page that nobody can see asks for nothing. */
function followWhileVisible(): void {
  following.abort();
  if (!document.hidden) void feed.follow((following = new AbortController()).signal);
}

followTheme();
addEventListener("hashchange", () => choose({ task: undefined, diff: undefined, moreActivity: 0 }));
addEventListener("resize", draw);
document.addEventListener("visibilitychange", followWhileVisible);
// Durations and running turns grow by themselves, which takes no request.
setInterval(
  () => !document.hidden && (feed.followsClock() || document.querySelector("[data-ticking]")) && draw(),
  1000,
);
followWhileVisible();
draw();
