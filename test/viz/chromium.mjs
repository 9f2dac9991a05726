import { chromium } from "playwright-core";

/** Chromium keeps only the last list of these, so this one repeats Playwright's own. */
const PLAYWRIGHT_DISABLES = `AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
  HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView
  ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect OptimizationHints NetworkTimeServiceQuerying
  AimEnabled PreconnectToSearch`.split(/\s+/);
/** Each window would start processes for these, which cost more than half as much as the page. */
const UNSEEN = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "SpareRendererForSitePerProcess"];

/** Starts Chromium with none of its own traffic to the network. */
export function launchChromium(executablePath) {
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-software-rasterizer",
      `--disable-features=${[...PLAYWRIGHT_DISABLES, ...UNSEEN]}`,
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
