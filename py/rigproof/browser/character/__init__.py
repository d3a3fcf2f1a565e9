"""The scene "Your character". The `*_jobs` modules run in the worker, and the posing on the page's own thread."""
