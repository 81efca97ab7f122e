site_name: "ams"
# `ams site build` writes docs/generated/ from the ledger, then runs MkDocs. Add your own pages to `nav`.
# There are no hooks, and no plugin but search, so Zensical builds the same site.
theme:
  name: material
  variant: classic
  custom_dir: docs/generated/.theme
  font: false # Nothing is loaded from another site.
  icon:
    logo: material/scale-balance
  features:
    - navigation.tabs
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle:
        icon: material/weather-night
        name: Switch to dark
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle:
        icon: material/weather-sunny
        name: Switch to light
use_directory_urls: false # Links then work from disk too.
plugins:
  - search
markdown_extensions:
  - attr_list
  - fenced_code
  - tables
  - toc:
      permalink: false

# Navigation costs time and space on every page, so studies are reached through these lists.
nav:
  - Home: index.md
  - Error rates: generated/auditors/index.md
  - Preregistrations: generated/preregistrations/index.md
  - Standard: generated/standard/index.md
  - Comments: generated/comments/index.md
  - Corrections: generated/corrections/index.md
  - Ledger: generated/ledger/index.md
  - Manual:
      - Tutorial: tutorial.md
      - How to:
          - Preregister: preregistering.md
          - Run a study: running.md
          - Verify: verifying.md
          - Host: hosting.md
          - Comment and co-sign: co-signing.md
          - Correct: correcting.md
          - Run a Tier I study: tier-i.md
          - Grade reports: graded-reports.md
          - Audit a grader: auditing.md
          - Test a grader's fairness: fairness.md
      - Reference:
          - What is proved: what-is-proved.md
          - Commands: commands.md
          - Keys and findings: keys-and-findings.md
          - Statistics: statistics.md
          - Identities: identities.md
          - The bundled key: bundled-key.md
          - The emulator: chip8.md
          - Python: python.md
          - The ledger's format: ledger-format.md
          - Limits: limits.md
          - Measured figures: figures.md
          - HumanEval: humaneval.md
not_in_nav: |
  /generated/
