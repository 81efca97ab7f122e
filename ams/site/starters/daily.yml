# Builds the site each day, because an open correction turns late without any commit.
# GitHub disables a scheduled workflow after 60 quiet days. This one stands apart, so that a push still publishes.
name: Daily

on:
  schedule:
    - cron: "17 5 * * *"

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  publish:
    uses: ./.github/workflows/pages.yml
