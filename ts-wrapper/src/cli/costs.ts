// `openclaw troupe costs`.
import { dollars, percentOf } from "../base/money.ts";
import type { CostsView, CostView, SpendingView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { table } from "./table.ts";
import { print, printJson } from "./terminal.ts";
import { count, TROUPE } from "./wording.ts";

export interface CostsOptions {
  month?: string;
  json?: boolean;
}

interface Row extends Partial<SpendingView> {
  who: string;
  month: CostView;
}

export function costs(folder: StateFolder, { month, json }: CostsOptions): void {
  // The stored clock stands at the last change, which may be in another day or month.
  const view = folder.view({ of: "costs", month, now: Date.now() });
  if (json) return printJson(view);
  const paragraphs = [
    `Costs in ${view.month}, in US dollars. Days and months turn in ${view.timezone}.`,
    costTable(view),
    unpriced(view.gateway.month),
    otherMonths(view),
  ];
  print(paragraphs.filter(Boolean).join("\n\n"));
}

function costTable({ gateway, teams }: CostsView): string {
  const rows: Row[] = [
    { who: "(all teams)", ...gateway },
    ...teams.flatMap(({ team, spending, members }) => [
      { who: team, ...spending },
      ...members.map(({ member, cost }) => ({ who: `· ${member}`, month: cost })),
    ]),
  ];
  // The budgets are today's, so they say nothing of another month.
  const isCurrent = gateway.today !== null;
  return table(rows, {
    TEAM: ({ who }) => who,
    MONTH: ({ month, per_month }) => against(month, isCurrent ? per_month : null),
    ...(isCurrent && { TODAY: ({ today, per_day }: Row) => (today ? against(today, per_day) : null) }),
    TURNS: ({ month }) => month.turns.toLocaleString("en"),
    TOKENS: ({ month }) => month.tokens.toLocaleString("en"),
    CACHED: ({ month }) => month.cached_tokens.toLocaleString("en"),
  });
}

function against({ text, usd }: CostView, budget?: number | null): string {
  if (!budget) return text;
  return `${text} of ${dollars(budget)}${usd === null ? "" : ` (${percentOf(usd, budget)}%)`}`;
}

function unpriced({ unpriced_turns: turns }: CostView): string | false {
  return (
    turns > 0 &&
    `There is no price for ${count(turns, "turn")}, and a budget counts only what has one. ` +
      `\`${TROUPE} doctor\` says where a budget cannot hold.`
  );
}

function otherMonths({ month, months }: CostsView): string | false {
  const others = months.filter((other) => other !== month);
  return others.length > 0 && `For another month, add --month with one of: ${others.join(", ")}`;
}
