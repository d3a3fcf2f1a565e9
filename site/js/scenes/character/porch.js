// Sends the character on show to the Threshold scene of the same page, which sets it on its porch.

import { nameOf } from "./companions.js";
import { runOn } from "./source.js";

export async function sendToPorch(version, signal) {
  const guest = await runOn(version, "porch_jobs.guest", {}, signal);
  const porch = document.querySelector('[data-scene="dog"]');
  const arrive = () => {
    if (signal.aborted) return;
    porch.dispatchEvent(new CustomEvent("guest", { detail: { ...guest, file: nameOf(version.options.file) } }));
  };
  if (porch.dataset.state === "ready") arrive();
  else porch.addEventListener("ready", arrive, { once: true });
  porch.dispatchEvent(new Event("start"));
  porch.scrollIntoView({ block: "center" });
}
