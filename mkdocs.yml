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
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Guides:
      - Overview: docs/index.md
      - Check and fix a character: docs/check-and-fix.md
      - Remove foot sliding: docs/foot-sliding.md
      - Make a film: docs/tutorial.md
      - Review: docs/review.md
  - Commands and site:
      - Commands: docs/commands.md
      - Paths and rebuilding: docs/site.md
      - Publishing: docs/publishing.md
      - For operators: docs/operators.md
      - The review room: docs/review-room.md
      - Notes and verdicts: docs/notes.md
      - Comparing two cuts: docs/compare.md
  - Characters:
      - The character check: docs/characters.md
      - FBX files: docs/fbx.md
      - Repair: docs/repair.md
      - The hold: docs/hold.md
      - Cloth and hair: docs/cloth.md
      - Clipping: docs/clipping.md
      - A whole roster: docs/roster.md
  - Clips and drawings:
      - Contacts: docs/motion.md
      - Locking feet: docs/lock.md
      - Converting and editing: docs/convert.md
      - Retargeting: docs/retarget.md
      - Cutouts: docs/cutouts.md
  - Films:
      - The editor: docs/editor.md
      - Scores: docs/scores.md
      - Props: docs/props.md
      - Casting: docs/casting.md
      - Picture and sound: docs/film.md
      - Proofs: docs/proofs.md
  - The live scene:
      - Dragging: docs/scene.md
      - Your character: docs/your-character.md
      - Start-up and browsers: docs/starting.md
  - Python:
      - Python API: docs/api.md
      - IK solvers: docs/kinematics.md
      - Whole body: docs/whole-body.md
      - Solver speed: docs/solver-speed.md
      - Developing: docs/developing.md
  - Appendix:
      - Measurements: docs/measurements.md
      - Glossary: docs/glossary.md
