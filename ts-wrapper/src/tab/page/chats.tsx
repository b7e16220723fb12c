// The switches in force, and the chains of hand-offs that have not ended.
import type { JSX } from "preact";
import type { ChainView, SwitchView } from "../../native/generated.ts";
import { useView } from "./context.ts";
import { date } from "./format.ts";
import { Badge, Card, Empty, loaded, Prose, Table } from "./parts.tsx";
import { HANDOFF_LOOKS } from "./states.ts";

export function ChatsPage(): JSX.Element {
  return loaded(useView({ of: "chats" }), ({ switches, chains }) => (
    <>
      <Card title="Switches">
        {switches.length > 0 ? (
          <Table headings={["Chat", "Account", "Agent", "Switched by", "Since"]}>
            {switches.map(switchRow)}
          </Table>
        ) : (
          <Empty title="No chat is switched">
            With “switching” in Troupe’s config, /agent changes who answers a chat.
          </Empty>
        )}
      </Card>
      <Card title="Hand-offs">
        {chains.length === 0 && (
          <Empty title="No hand-off is under way">
            With “handoff” in Troupe’s config, bots in a group can pass work to each other.
          </Empty>
        )}
        <div class="rows">{chains.map(chain)}</div>
      </Card>
    </>
  ));
}

function switchRow({ room, account, agent, sender, rule, since }: SwitchView): JSX.Element {
  return (
    <tr key={`${room} ${account}`}>
      <td class="id">{room}</td>
      <td>{account}</td>
      <td>
        <strong>{agent}</strong>
      </td>
      <td>{[sender, rule ? `rule ${rule}` : "/agent"].filter(Boolean).join(", with ")}</td>
      <td class="muted">{date(since)}</td>
    </tr>
  );
}

function chain({ id, room, initiator, started_at, handoffs }: ChainView): JSX.Element {
  return (
    <article class="body" key={id}>
      <p class="facts">
        <span class="id">{id}</span>
        <span class="id">{room}</span>
        <span>
          Begun by {initiator}, {date(started_at)}
        </span>
      </p>
      <ol class="stack">
        {handoffs.map(({ id, from, to, task, status, text }) => (
          <li key={id} class={`marked ${HANDOFF_LOOKS[status].tone}`}>
            <p class="facts">
              <strong>
                <bdi>{from}</bdi> → <bdi>{to}</bdi>
              </strong>
              <Badge look={HANDOFF_LOOKS[status]} />
            </p>
            <Prose text={task} />
            {text && <p class="prose muted">{text}</p>}
          </li>
        ))}
      </ol>
    </article>
  );
}
