// The gateway methods that `openclaw troupe` calls.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

export function registerMethods(api: OpenClawPluginApi): void {
  void api;
}
