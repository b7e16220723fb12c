// The tab's script. The Control UI imports it as a native page, and the sandboxed frame runs it with a ticket.
import type { ControlUiPlugin } from "openclaw/plugin-sdk/control-ui";
import { startFramed } from "../../tab/page/framed.ts";
import { nativePage, PAGE_ID } from "./native-page.ts";

const { troupeTicket } = document.documentElement.dataset;
if (troupeTicket) startFramed(troupeTicket);

// `defineControlUiPlugin` only gives back its argument, and importing it would make the build need OpenClaw.
export default {
  id: "troupe",
  activate: (host) => host.ui.registerPage({ id: PAGE_ID, label: "Troupe", mount: nativePage }),
} satisfies ControlUiPlugin;
