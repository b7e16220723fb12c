// Troupe's tab in the Control UI.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

export function registerTab(api: OpenClawPluginApi): void {
  void api;
}
