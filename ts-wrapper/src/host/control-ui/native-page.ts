// The page inside the Control UI, on the operator's own connection and with their scopes.
import type { ControlUiHost, ControlUiView } from "openclaw/plugin-sdk/control-ui";
import { mount } from "../../tab/page/mount.tsx";
import { paramsOf, type Place, type Surroundings } from "../../tab/page/surroundings.ts";

/** The same as the tab's, so that the page takes the frame's address and its entry in the sidebar. */
export const PAGE_ID = "troupe";

const HINDRANCE = "Your connection can only read. Acting from here needs the scope operator.admin.";

export const nativePage: ControlUiView = (container, { host, signal }) => {
  const page = mount(container);
  const href = (place: Place): string => host.navigation.pageHref({ id: PAGE_ID, params: paramsOf(place) });
  const draw = (): void => page.draw({ ...gatewayOf(host), href, open }, placeInAddress());
  // The host's `openPage` mounts the page anew, which would take the focus from a box in the middle of a word.
  function open(place: Place, { replace = false } = {}): void {
    history[replace ? "replaceState" : "pushState"](history.state, "", href(place));
    draw();
  }
  // So the host does not know this page's place, and may move the address without telling it.
  addEventListener("popstate", draw, { signal });
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", draw, {
    signal,
  });
  draw();
  return { update: draw, dispose: page.remove };
};

/** The host gives a page's parameters the prefix `p.`. */
function placeInAddress(): Place {
  const own = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("p."));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(2), value]));
}

function gatewayOf(host: ControlUiHost): Pick<Surroundings, "view" | "news" | "steering"> {
  return {
    view: (query) => host.request("troupe.view", { query }),
    news: (after) => host.request("troupe.news", { after }),
    steering: host.connection.canAdmin
      ? { send: (words) => host.request("troupe.team", { words }) }
      : { hindrance: HINDRANCE },
  };
}
