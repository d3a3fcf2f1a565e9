"""From input files to a static site: pages, browser runtime, cache and preview server."""
