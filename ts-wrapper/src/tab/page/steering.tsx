// The forms with which a person acts. A reader who cannot act here gets the commands instead.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { commandsFor, wordsOf, type Action } from "./commands.ts";
import { useTab } from "./context.ts";

interface FormProps {
  actions: Action[];
  /** The label of the box for the person's words, if an action takes any. */
  prompt?: string;
  isDisabled?: boolean;
  /** Runs just before an action is sent, and throws to hold it back. */
  check?: () => Promise<void>;
  done?: () => void | Promise<void>;
  cancel?: () => void;
}

/** What was typed and not sent, by its form's words. The host mounts the page anew on Back and on a reconnect. */
const drafts = new Map<string, string>();

export function ActionForm({ actions, prompt, isDisabled, check, done, cancel }: FormProps): JSX.Element {
  const { steering, announce } = useTab();
  const draft = actions.flatMap(({ words }) => words).join(" ");
  const [text, setText] = useState(drafts.get(draft) ?? "");
  function write(typed: string): void {
    drafts.set(draft, typed);
    setText(typed);
  }
  const [fault, setFault] = useState("");
  const [isSending, setSending] = useState(false);
  const form = useRef<HTMLDivElement>(null);
  const focus = (): void => form.current?.querySelector<HTMLElement>("textarea, button")?.focus();
  useLayoutEffect(() => cancel && focus(), []);

  async function send(action: Action): Promise<void> {
    if (!("send" in steering) || isSending) return;
    if (action.text?.isRequired && !text.trim()) {
      setFault(`Write your ${action.text.name} first.`);
      return focus();
    }
    setSending(true);
    setFault("");
    try {
      await check?.();
      const reply = await steering.send(wordsOf(action, text));
      if (reply.error) throw new Error(reply.error);
      announce(reply.text ?? "Done.");
      write("");
      // This form is about to go, and the keyboard's place would go with it.
      form.current?.closest<HTMLElement>("[tabindex='-1']")?.focus({ preventScroll: true });
      await done?.();
    } catch (error) {
      setFault(error instanceof Error ? error.message : String(error));
    } finally {
      setSending(false);
    }
  }

  function cancelOnEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape" || !cancel) return;
    event.stopPropagation();
    cancel();
  }

  return (
    <div class="form" ref={form} onKeyDown={cancelOnEscape}>
      {prompt && (
        <label>
          <span class="label">{prompt}</span>
          <textarea rows={2} value={text} onInput={(event) => write(event.currentTarget.value)} />
        </label>
      )}
      {fault && (
        <p class="fault danger prose" role="alert">
          {fault}
        </p>
      )}
      {"hindrance" in steering && (
        <>
          {actions.map((action) => (
            <Commands action={action} text={text} />
          ))}
          <p class="muted">{steering.hindrance}</p>
        </>
      )}
      <div class="buttons">
        {"send" in steering &&
          actions.map((action) => (
            <button
              class={action.tone}
              disabled={isDisabled}
              aria-busy={isSending}
              onClick={() => void send(action)}
            >
              {action.label}
            </button>
          ))}
        {cancel && <button onClick={cancel}>Cancel</button>}
      </div>
    </div>
  );
}

export interface Offer extends Action {
  /** The word on the button that opens its form. */
  opener: string;
  /** What it will do. */
  effect: string;
  prompt?: string;
}

/** A button for each action, which opens its form. So nothing happens on one stray click. */
export function Offers({
  offers,
  done,
}: {
  offers: Offer[];
  done?: () => Promise<void>;
}): JSX.Element | null {
  const [opened, setOpened] = useState<string | null>(null);
  const row = useRef<HTMLDivElement>(null);
  const offer = offers.find(({ opener }) => opener === opened);
  if (offers.length === 0) return null;
  function cancel(): void {
    row.current?.querySelector<HTMLElement>("[aria-expanded=true]")?.focus();
    setOpened(null);
  }
  function finish(): Promise<void> | undefined {
    setOpened(null);
    return done?.();
  }
  return (
    <div class="offers">
      <div class="buttons" ref={row}>
        {offers.map(({ opener }) => (
          <button
            key={opener}
            aria-expanded={opener === opened}
            onClick={() => setOpened(opener === opened ? null : opener)}
          >
            {opener}
          </button>
        ))}
      </div>
      {offer && (
        <div class="opened" key={opened}>
          <p>{offer.effect}</p>
          <ActionForm actions={[offer]} prompt={offer.prompt} done={finish} cancel={cancel} />
        </div>
      )}
    </div>
  );
}

function Commands({ action, text }: { action: Action; text: string }): JSX.Element {
  const { chat, terminal } = commandsFor(action, text);
  return (
    <div class="commands" role="group" aria-label={action.label}>
      <strong>{action.label}</strong>
      <Copyable where="In a chat" command={chat} />
      <Copyable where="In a terminal" command={terminal} />
    </div>
  );
}

function Copyable({ where, command }: { where: string; command: string }): JSX.Element {
  const { announce } = useTab();
  // The host's frame is not allowed `navigator.clipboard`.
  function copy(): void {
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", command);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    announce(document.execCommand("copy") ? "Copied." : "The browser would not copy it. Select it instead.");
    document.removeEventListener("copy", fill);
  }
  return (
    <div class="copyable">
      <span class="muted">{where}</span>
      <code>{command}</code>
      <button aria-label={`Copy for use ${where.toLowerCase()}`} onClick={copy}>
        Copy
      </button>
    </div>
  );
}
