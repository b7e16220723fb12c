// The page in the host's sandboxed frame, where it can only read.
import type { News } from "../../service/changes.ts";
import { DATA_PATH, PAGE_PATH } from "../paths.ts";
import { mount } from "./mount.tsx";
import { paramsOf, type Place, type Surroundings } from "./surroundings.ts";

const HINDRANCE =
  "This view can only read. To act from here, run “openclaw troupe setup --custom-plugin-ui”.";
// Not the accent, which is red by default and would read as a failure.
const TOKENS = ["surface", "card", "text", "text-strong", "muted", "border", "border-strong", "font-body"];
/** Well within the time for which a ticket lasts. */
const RENEWAL_MS = 60_000;

interface Theme {
  type?: string;
  mode?: string;
  tokens?: Record<string, string>;
}

export function startFramed(ticket: string): void {
  let renewedAt = Date.now();

  async function get(route: string, params: Record<string, string>): Promise<object> {
    const url = `${DATA_PATH}/${route}?${new URLSearchParams({ ...params, ticket })}`;
    // A proxy in front of the gateway may want its cookie. Without `no-store`, the browser would queue two
    // tabs' waiting requests behind each other.
    const response = await fetch(url, { credentials: "include", cache: "no-store" });
    if (response.status === 403) location.reload();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return (await response.json()) as object;
  }

  /**
   * A browser that blocks third-party cookies sends the host's cookie only when the frame navigates. The
   * answer has no content, so the page stays. If the gateway were down, an error page would replace it.
   */
  function renewWhileGatewayAnswers(): void {
    if (Date.now() - renewedAt < RENEWAL_MS || document.hidden) return;
    renewedAt = Date.now();
    location.replace(`${PAGE_PATH}/renew?ticket=${ticket}`);
  }

  const href = (place: Place): string => `#${new URLSearchParams(paramsOf(place))}`;
  const surroundings: Surroundings = {
    view: (query) => get("view", { query: JSON.stringify(query) }),
    async news(after) {
      const news = (await get("news", { after: String(after) })) as News;
      renewWhileGatewayAnswers();
      return news;
    },
    steering: { hindrance: HINDRANCE },
    href,
    open: (place, options) =>
      options?.replace ? location.replace(href(place)) : location.assign(href(place)),
  };
  const page = mount(document.body);
  const draw = (): void =>
    page.draw(surroundings, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  addEventListener("hashchange", draw);
  addEventListener("message", takeTheme);
  draw();
}

function takeTheme({ source, data }: MessageEvent<Theme | null>): void {
  if (source !== parent || data?.type !== "openclaw:widget-theme") return;
  const { style } = document.documentElement;
  style.colorScheme = data.mode ?? "";
  for (const name of TOKENS) style.setProperty(`--${name}`, data.tokens?.[name] ?? null);
}
