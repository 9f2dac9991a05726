import { chromium } from "playwright-core";

/** Starts Chromium with none of its own traffic to the network. */
export function launchChromium(executablePath) {
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
