// What the teams have cost in a month, against their budgets.
import type { ComponentChildren, JSX } from "preact";
import { dollars, percentOf } from "../../base/money.ts";
import type { CostsView, CostView, SpendingView } from "../../native/generated.ts";
import { useTab, useView } from "./context.ts";
import { count, number } from "./format.ts";
import { Card, loaded, Menu, Notice, Table } from "./parts.tsx";

const WARNING_PERCENT = 80;

export function CostsPage(): JSX.Element {
  const { place, open } = useTab();
  return loaded(useView({ of: "costs", month: place.month }), (costs) => {
    const { unpriced_turns } = costs.gateway.month;
    const months = costs.months.toReversed().map((month): [string, string] => [month, month]);
    const menu = (
      <Menu
        label="Month"
        options={[["", "This month"], ...months]}
        value={place.month}
        choose={(month) => open({ ...place, month })}
      />
    );
    return (
      <>
        <Card title="Costs" tools={menu}>
          <CostTable costs={costs} />
          <p class="foot muted">In US dollars. Days and months turn in {costs.timezone}.</p>
        </Card>
        {unpriced_turns > 0 && (
          <Notice tone="attention" title={`There is no price for ${count(unpriced_turns, "turn")}`}>
            A budget counts only what has one. “openclaw troupe doctor” says where a budget cannot hold.
          </Notice>
        )}
      </>
    );
  });
}

function CostTable({ costs: { month, gateway, teams } }: { costs: CostsView }): JSX.Element {
  // The budgets are today's, so they say nothing of another month.
  const isCurrent = gateway.today !== null;
  const row = (
    who: ComponentChildren,
    spending: Partial<SpendingView> & { month: CostView },
  ): JSX.Element => (
    <tr>
      <td>{who}</td>
      <td>{against(spending.month, isCurrent ? spending.per_month : null)}</td>
      {isCurrent && <td>{spending.today && against(spending.today, spending.per_day)}</td>}
      {[spending.month.turns, spending.month.tokens, spending.month.cached_tokens].map((figure) => (
        <td class="muted">{number(figure)}</td>
      ))}
    </tr>
  );
  return (
    <Table headings={["Team", month, ...(isCurrent ? ["Today"] : []), "Turns", "Tokens", "Of them cached"]}>
      {row(<strong>All teams</strong>, gateway)}
      {teams.map(({ team, spending, members }) => [
        row(<strong>{team}</strong>, spending),
        members.map(({ member, cost }) => row(<span class="within">{member}</span>, { month: cost })),
      ])}
    </Table>
  );
}

function against({ text, usd }: CostView, budget?: number | null): ComponentChildren {
  if (!budget) return text;
  const percent = usd === null ? null : percentOf(usd, budget);
  return (
    <>
      {text} <span class="muted">of {dollars(budget)}</span>
      {percent !== null && (
        <>
          <span class="meter">
            <i
              class={percent >= 100 ? "danger" : percent >= WARNING_PERCENT ? "attention" : "ok"}
              style={{ width: `${Math.min(100, percent)}%` }}
            />
          </span>{" "}
          {percent}%
        </>
      )}
    </>
  );
}
