# `rigproof build` adds the generated pages to this. On its own, `mkdocs build` gives the manual alone.
site_name: Rigproof
docs_dir: site
site_dir: dist/manual
strict: true

theme:
  name: null
  custom_dir: templates

plugins:
  - search

markdown_extensions:
  - toc

validation:
  omitted_files: info
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: docs/index.md
  - Tutorial: docs/tutorial.md
  - Commands: docs/commands.md
  - The site: docs/site.md
  - The live scene: docs/scene.md
  - Characters: docs/characters.md
  - Repair: docs/repair.md
  - A whole roster: docs/roster.md
  - Cutouts: docs/cutouts.md
  - Scores: docs/scores.md
  - Picture and sound: docs/film.md
  - Proofs: docs/proofs.md
  - Solvers: docs/kinematics.md
  - Whole body: docs/whole-body.md
  - Solver speed: docs/solver-speed.md
  - Python API: docs/api.md
  - Developing: docs/developing.md
