# Checks a pull request. It holds no secret and records nothing: the publisher does that with `ams accept`.
name: Check

on:
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          path: proposed
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the ams that the base branch pins
        working-directory: base
        run: python .github/install_ams.py
      - name: Verify the ledger, and that it extends the base branch
        run: ams verify proposed --extends base/ledger/checkpoint
      - name: Check the incoming statements
        run: |
          shopt -s nullglob
          incoming=()
          for statement in proposed/statements/*; do
            cmp --silent "$statement" "base/${statement#proposed/}" || incoming+=("$statement")
          done
          if [ "${#incoming[@]}" -gt 0 ]; then
            ams -C proposed accept --check "${incoming[@]}"
          fi
      - name: Build the site
        run: ams -C proposed site build
