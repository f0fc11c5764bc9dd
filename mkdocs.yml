site_name: evotell
site_description: Typed black-box optimization by evolutionary algorithms, through ask and tell

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            # The types of `**options` are in a TypedDict, which the docstrings do not repeat.
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

nav:
  - Start:
      - index.md
      - minimize.md
      - loop.md
      - spaces.md
      - stopping.md
      - reports.md
  - Calibrate:
      - fitting.md
      - calibration.md
      - trees.md
  - Design under constraints: constraints.md
  - Trade off: fronts.md
  - Tune:
      - tuning.md
      - noise.md
  - Schedule: discrete.md
  - Run on a cluster:
      - parallel.md
      - checkpoints.md
      - command-line.md
  - Reference:
      - strategies.md
      - models.md
      - coupling.md
      - writing-strategies.md
      - studies.md
      - integrations.md
      - migrating.md
      - reference.md
      - architecture.md
      - changelog.md
  - Measured results:
      - results/real.md
      - results/small.md
      - results/claims.md
      - results/continuous.md
      - results/constrained.md
      - results/fits.md
      - results/fronts.md
      - results/mixed.md
      - results/spaces.md
      - results/discrete.md
      - results/formulas.md
      - results/noise.md
      - results/workers.md
      - results/time.md
      - papers/cftp.md
      - papers/thesis.md
