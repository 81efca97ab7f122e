# `ams site build` writes docs/generated/ from the ledger, then runs MkDocs. Add your own pages to `nav`.
# There are no hooks and no plugins, so Zensical builds the same site.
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
  - search:
      enabled: false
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
not_in_nav: |
  /generated/
