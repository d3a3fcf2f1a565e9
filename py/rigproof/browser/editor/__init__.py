"""The editor's side in the worker: performs a score after each edit, and says what the page is to show."""
