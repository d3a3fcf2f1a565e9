// For small things that a page can do without where the browser refuses storage.

/** What `work(localStorage)` returns, or null. */
export function withStorage(work) {
  try {
    return work(localStorage);
  } catch {
    return null;
  }
}
