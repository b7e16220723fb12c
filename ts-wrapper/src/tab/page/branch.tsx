// A run's branch, and what the run or one of its tasks changed.
import type { JSX } from "preact";
import type { DiffView, RunView } from "../../native/generated.ts";
import { useTab, useView } from "./context.ts";
import { count, number } from "./format.ts";
import { Card, Empty, loaded, Markdown, Prose } from "./parts.tsx";
import { stretchesOf } from "./patch.ts";

export function BranchCard({ run: { id, branch } }: { run: RunView }): JSX.Element | null {
  if (!branch) return null;
  const { name, project, base, files_changed, hand_over, shipment } = branch;
  const shipping = branch.is_shipping ? "It is being pushed." : shipment?.text;
  // The address comes from a server, so only a web address becomes a link.
  const pullRequest = shipment?.pull_request?.match(/^https?:\/\/.*/)?.[0];
  return (
    <Card title="Branch">
      <div class="body">
        <p class="facts">
          <span class="id">{name}</span>
          <span>{base === null ? `Not made in ${project} yet` : `In ${project}, from ${base}`}</span>
          {pullRequest && (
            <a href={pullRequest} target="_blank" rel="noopener noreferrer">
              {pullRequest}
            </a>
          )}
        </p>
        {hand_over && <Markdown text={hand_over} />}
        {shipping && <Prose text={shipping} />}
        {files_changed > 0 && <Diff id={id} files={files_changed} final={Boolean(hand_over)} />}
      </div>
    </Card>
  );
}

/** `id` is a run's or a task's. A diff can be large, so it is fetched only while it is on show. */
export function Diff({ id, files, final }: { id: string; files: number; final?: boolean }): JSX.Element {
  const { place, open } = useTab();
  const isOpen = place.diff === id;
  const answer = useView(isOpen ? { of: "diff", id } : null, { final });
  const toggle = (): void => open({ ...place, diff: isOpen ? undefined : id }, { replace: true });
  return (
    <>
      <div class="buttons">
        <button aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? "Hide" : "Show"} the diff of {count(files, "file")}
        </button>
      </div>
      {isOpen && loaded(answer, (diff) => <Patch diff={diff} />)}
    </>
  );
}

export function Patch({ diff }: { diff: DiffView }): JSX.Element {
  const { files_changed, added, removed, patch, is_cut, from, to } = diff;
  if (files_changed === 0) return <Empty title="No file changed" />;
  return (
    <div>
      <p class="muted">
        {count(files_changed, "file")}, +{number(added)} −{number(removed)}
        {is_cut && `. It is cut short. For all of it, run this in the repository: git diff ${from} ${to}`}
      </p>
      <pre class="patch" tabIndex={0}>
        <code>
          {stretchesOf(patch).map(({ kind, text }) => (
            <span class={kind}>{text}</span>
          ))}
        </code>
      </pre>
    </div>
  );
}
