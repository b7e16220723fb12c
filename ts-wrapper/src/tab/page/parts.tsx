// The pieces that several pages use.
import type { AnchorHTMLAttributes, ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useNow, useTab } from "./context.ts";
import type { Answer } from "./feed.ts";
import { duration } from "./format.ts";
import { markdown } from "./markdown.ts";
import type { Look, Tone } from "./states.ts";
import type { Place } from "./surroundings.ts";

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Card({ title, tools, children }: Titled & { tools?: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <div class="head">
        <h2>{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

export function Notice({ tone, title, children }: Titled & { tone: Tone }): JSX.Element {
  return (
    <section class={`notice ${tone}`} aria-label={title}>
      <h2>{title}</h2>
      {typeof children === "string" ? <Prose text={children} /> : children}
    </section>
  );
}

export function Empty({ title, children }: Titled): JSX.Element {
  return (
    <p class="empty">
      <strong>{title}</strong>
      {children}
    </p>
  );
}

/** A text under its name, or nothing if there is no text. */
export function Field({ title, children }: Titled): JSX.Element | null {
  if (!children) return null;
  return (
    <div class="field">
      <h3 class="label">{title}</h3>
      {typeof children === "string" ? <Markdown text={children} /> : children}
    </div>
  );
}

/** Text as it is, with its line breaks. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <p class="prose">{text}</p>;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  // JSON is a stage's output, and Markdown would take its escapes and indents away.
  const draw = (): ComponentChildren => (isJson(text) ? <pre tabIndex={0}>{text}</pre> : markdown(text));
  return <div class="markdown">{useMemo(draw, [text])}</div>;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** `show` of the view once it has come, or else why it has not. */
export function loaded<View>(answer: Answer<View>, show: (view: View) => JSX.Element): JSX.Element {
  if (answer.view) return show(answer.view);
  if (!answer.error) return <p class="empty">Loading…</p>;
  return (
    <Notice tone="danger" title="This cannot be shown">
      {answer.error}
    </Notice>
  );
}

export function Table(props: { headings: string[]; children: ComponentChildren }): JSX.Element {
  return (
    <div class="wide" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {props.headings.map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

type LinkProps = Omit<AnchorHTMLAttributes<HTMLAnchorElement>, "role"> & { to: Place };

/** A real link, so that it can be copied or opened in a new tab. */
export function Link({ to, ...rest }: LinkProps): JSX.Element {
  const { href, open } = useTab();
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    open(to);
  }
  return <a {...rest} href={href(to)} onClick={follow} />;
}

/** A link to a task of the run that is on show. */
export function TaskLink({ id, ...rest }: Omit<LinkProps, "to"> & { id: string }): JSX.Element {
  const { place } = useTab();
  return <Link data-task={id} children={id} {...rest} to={{ ...place, task: id }} />;
}

export function Sign({ look }: { look: Look }): JSX.Element {
  return (
    <svg class="sign" viewBox="0 0 16 16" aria-hidden="true">
      <path d={look.sign} />
    </svg>
  );
}

export function Badge({ look }: { look: Look }): JSX.Element {
  return (
    <span class={`badge ${look.tone}`}>
      <Sign look={look} />
      {look.word}
    </span>
  );
}

/** Without an end, it grows by itself. */
export function Duration({ from, to }: { from: number; to: number | null }): JSX.Element {
  const now = useNow(to === null);
  return <span>{duration((to ?? now) - from)}</span>;
}

interface MenuProps {
  label: string;
  options: [value: string, words: string][];
  value: string | undefined;
  choose: (value: string) => void;
}

export function Menu({ label, options, value = "", choose }: MenuProps): JSX.Element {
  // A link may name a choice that is no longer on offer.
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <select aria-label={label} value={value} onChange={(event) => choose(event.currentTarget.value)}>
      {all.map(([each, words]) => (
        <option key={each} value={each}>
          {words}
        </option>
      ))}
    </select>
  );
}

const TYPING_MS = 200;

/** `toPlace` gives the place that shows what the words find. */
export function Search(props: {
  label: string;
  value?: string;
  toPlace: (words: string) => Place;
}): JSX.Element {
  const { open } = useTab();
  const { label, value = "" } = props;
  const [typed, setTyped] = useState<string | null>(null);
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    if (typed === null) return;
    if (typed === value) return setTyped(null);
    const timer = setTimeout(() => open(latest.current.toPlace(typed), { replace: true }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}
