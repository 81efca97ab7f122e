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
      - Contents: manual.md
      - Test a reward function:
          - Audit a dataset and its reward function: audit-datasets.md
          - Audit one grader: auditing.md
          - Test whether a grader is fair to correct work: fairness.md
      - Preregister a study:
          - Preregister a study: plans.md
          - Stamps and amendments: preregistering.md
          - Comment and co-sign: co-signing.md
      - "Publish an auditor's error rates":
          - "Publish an auditor's error rates": tutorial.md
          - Measure an auditor of your own: own-auditor.md
          - Measure a scanner: scanners.md
          - Run a study: running.md
          - Run an independent study: tier-i.md
          - Grade written reports: graded-reports.md
      - "Check somebody's claim":
          - "Check somebody's claim": verifying.md
      - Keep a registry:
          - Host the site: hosting.md
          - Correct an error: correcting.md
          - Back up and recover: recovering.md
      - Concepts:
          - Glossary: glossary.md
          - What a ledger proves: what-is-proved.md
          - A result and its history: standing.md
          - Proved and likely findings: audit-findings.md
          - What becomes public: secrets.md
          - Identities and the private home: identities.md
          - Statistics: statistics.md
          - Compared with OSF and AsPredicted: other-registries.md
      - Reference:
          - Commands: commands.md
          - Settings: settings.md
          - "Keys, findings and SARIF": keys-and-findings.md
          - Probes: probes.md
          - The sandbox: sandbox.md
          - Python: python.md
          - "The ledger's format": ledger-format.md
          - The CHIP-8 emulator: chip8.md
          - Limits: limits.md
      - Our measurements:
          - Measured figures: figures.md
          - The key of published scorers: published-key.md
          - The generated key: bundled-key.md
          - "Published rewards, audited": audit-published.md
          - "HumanEval, audited": humaneval.md
not_in_nav: |
  /generated/
