# Publishes the site. No signing key is needed: entries are signed on the publisher's own machine.
name: Publish

on:
  push:
  workflow_dispatch:
  workflow_call: # From daily.yml.

permissions:
  contents: read

concurrency: pages-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    if: github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the ams that ams.toml pins
        run: python .github/install_ams.py
      - id: pages
        uses: actions/configure-pages@v6
      - name: Verify the ledger, and that it extends the published one
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: |
          published="$RUNNER_TEMP/checkpoint"
          status=$(curl --silent --show-error --location --retry 3 --output "$published" --write-out '%{http_code}' "$SITE/ledger/checkpoint")
          case "$status" in
            200) ams verify . --extends "$published" ;;
            404) echo "Nothing is published yet." && ams verify . ;;
            *) echo "::error::$SITE answered with HTTP status $status." && exit 1 ;;
          esac
      - name: Build the site
        run: ams site build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
