// Puts the page into an element. A shadow root keeps its styles and the Control UI's apart.
import { render } from "preact";
import { App } from "./app.tsx";
import base from "./styles/base.css";
import lists from "./styles/lists.css";
import run from "./styles/run.css";
import texts from "./styles/texts.css";
import type { Place, Surroundings } from "./surroundings.ts";

export interface Mounted {
  draw: (surroundings: Surroundings, place: Place) => void;
  remove: () => void;
}

export function mount(container: HTMLElement): Mounted {
  const holder = container.appendChild(document.createElement("div"));
  const shadow = holder.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, texts, lists, run].join("\n"));
  shadow.adoptedStyleSheets = [sheet];
  const root = shadow.appendChild(Object.assign(document.createElement("div"), { id: "troupe" }));
  return {
    draw: (surroundings, place) => render(<App surroundings={surroundings} place={place} />, root),
    remove() {
      render(null, root);
      holder.remove();
    },
  };
}
