// The tab, in headless Chromium and inside the real Control UI, on the rooms' gateway.
import { after, before, describe } from "node:test";
import { gateway, reconfigure } from "../support/rooms.ts";
import { page, useBrowser } from "../support/tab.ts";
import { framedTests } from "./tab-framed.ts";
import { seeingTests } from "./tab-seeing.ts";
import { steeringTests } from "./tab-steering.ts";

const allowPluginUi = (customPlugins) =>
  reconfigure(() =>
    gateway.editConfig((config) => (config.gateway.controlUi.experimental = { customPlugins })),
  );

export function tabSuite() {
  describe("the tab", () => {
    useBrowser();
    describe("in the host's frame", framedTests);
    describe("as a native page", () => {
      before(async () => {
        await allowPluginUi(true);
        await page.getByRole("status", { name: "Connection" }).getByText("Live").waitFor();
      });
      after(() => allowPluginUi(false));
      steeringTests();
      seeingTests();
    });
  });
}
