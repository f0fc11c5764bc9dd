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
  - index.md
  - Using it:
      - loop.md
      - steering.md
      - spaces.md
      - parallel.md
      - constraints.md
      - fitting.md
      - calibration.md
      - stopping.md
      - reports.md
      - checkpoints.md
      - noise.md
      - command-line.md
      - integrations.md
      - migrating.md
  - Strategies:
      - strategies.md
      - population-strategies.md
      - models.md
      - discrete.md
      - trees.md
      - coupling.md
      - writing-strategies.md
  - Experiments:
      - problems.md
      - studies.md
      - papers/cftp.md
      - papers/thesis.md
  - Measured results:
      - results/real.md
      - results/small.md
      - results/claims.md
      - results/continuous.md
      - results/constrained.md
      - results/fits.md
      - results/mixed.md
      - results/discrete.md
      - results/time.md
  - Reference:
      - reference.md
      - architecture.md
      - changelog.md
