// What the teams have cost in a month, against their budgets.
import { dollars, percentOf } from "../../base/money.ts";
import type { CostsView, CostView, SpendingView } from "../../native/generated.ts";
import type { App } from "./app.ts";
import { h, type Child } from "./dom.ts";
import { count, number } from "./format.ts";
import { card, loaded, notice, table } from "./parts.ts";

const WARNING_PERCENT = 80;

export function costsPage(app: App): Child {
  return loaded(app.feed.read({ of: "costs", month: app.choices.month }, { byClock: true }), (costs) => {
    const { unpriced_turns } = costs.gateway.month;
    return [
      card(
        "Costs",
        monthMenu(app, costs),
        costTable(costs),
        h("p", { class: "foot muted" }, `In US dollars. Days and months turn in ${costs.timezone}.`),
      ),
      unpriced_turns > 0 &&
        notice(
          "attention",
          `There is no price for ${count(unpriced_turns, "turn")}`,
          "A budget counts only what has one. “openclaw troupe doctor” says where a budget cannot hold.",
        ),
    ];
  });
}

function monthMenu({ choices, choose }: App, { months }: CostsView): Child {
  const onchange = ({ target }: Event): void =>
    choose({ month: (target as HTMLSelectElement).value || undefined });
  return h(
    "select",
    { "aria-label": "Month", onchange },
    h("option", { value: "" }, "This month"),
    months
      .toReversed()
      .map((value) => h("option", { value, selected: value === choices.month, "data-key": value }, value)),
  );
}

function costTable({ month, gateway, teams }: CostsView): Child {
  // The budgets are today's, so they say nothing of another month.
  const isCurrent = gateway.today !== null;
  const row = (key: string, who: Child, spending: Partial<SpendingView> & { month: CostView }): Child =>
    h(
      "tr",
      { "data-key": key },
      h("td", {}, who),
      h("td", {}, against(spending.month, isCurrent ? spending.per_month : null)),
      isCurrent && h("td", {}, spending.today && against(spending.today, spending.per_day)),
      [spending.month.turns, spending.month.tokens, spending.month.cached_tokens].map((figure) =>
        h("td", { class: "muted" }, number(figure)),
      ),
    );
  return table(
    ["Team", month, ...(isCurrent ? ["Today"] : []), "Turns", "Tokens", "Of them cached"],
    [
      row("all", h("strong", {}, "All teams"), gateway),
      teams.map(({ team, spending, members }) => [
        row(`team ${team}`, h("strong", {}, team), spending),
        members.map(({ member, cost }) =>
          row(`member ${team}/${member}`, h("span", { class: "within" }, member), { month: cost }),
        ),
      ]),
    ],
  );
}

function against({ text, usd }: CostView, budget?: number | null): Child {
  if (!budget) return text;
  const limit = h("span", { class: "muted" }, ` of ${dollars(budget)} `);
  if (usd === null) return [text, limit];
  const percent = percentOf(usd, budget);
  const tone = percent >= 100 ? "danger" : percent >= WARNING_PERCENT ? "attention" : "ok";
  const share = h("i", { class: tone, style: `width: ${Math.min(100, percent)}%` });
  return [text, limit, h("span", { class: "share" }, h("span", { class: "meter" }, share), `${percent}%`)];
}
