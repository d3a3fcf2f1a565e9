// For small things that a page can do without where the browser refuses storage.

/** What `work(localStorage)` returns, or null. "sessionStorage" keeps a thing for this tab alone. */
export function withStorage(work, kind = "localStorage") {
  try {
    return work(globalThis[kind]);
  } catch {
    return null;
  }
}
