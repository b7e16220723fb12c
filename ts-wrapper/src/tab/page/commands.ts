// An action as the words of `/team`, and as commands to copy.
import { shellWord, TROUPE } from "../../cli/wording.ts";

export interface Action {
  label: string;
  /** The words before the person's own. They end with an id, so no text can be taken for one. */
  words: string[];
  /** What the person may add. */
  text?: { name: string; isRequired: boolean };
  tone?: "primary" | "danger";
}

export function wordsOf(action: Action, text: string): string {
  return [...action.words, ...ownWords(action, text)].join(" ");
}

/** Text that is still missing is shown as a placeholder. */
export function commandsFor(action: Action, text: string): { chat: string; terminal: string } {
  const blank = action.text?.isRequired ? `<${action.text.name}>` : "";
  const words = [...action.words, ...ownWords(action, text.trim() || blank)];
  return {
    chat: `/team ${words.join(" ")}`,
    terminal: [TROUPE, "team", ...words.map(shellWord)].join(" "),
  };
}

function ownWords(action: Action, text: string): string[] {
  return action.text && text.trim() ? [text.trim()] : [];
}
