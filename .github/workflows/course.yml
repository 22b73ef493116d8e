name: course

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  locked:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: make run
      - run: make test

  # The README's route, in each system's own shell.
  without-make:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - run: uv venv --python 3.11
      - run: uv pip install -r requirements.txt -e .
      - run: uv run mlfound run
      - run: uv run python tests

  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      # The build itself finds which of the restored frames are out of date.
      - uses: actions/cache@v5
        with:
          path: build/frames
          key: frames-${{ github.sha }}
          restore-keys: frames-
      - run: make test-browser
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/book
          retention-days: 30

  # Nothing is published until the owner asks for it: see docs/book.md.
  publish:
    if: vars.PUBLISH_BOOK == 'true' && github.ref == 'refs/heads/main'
    needs: [locked, book]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Printed digits may move with a new library, so this job judges by the claims alone.
  newest:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: python -m pip install --upgrade --upgrade-strategy eager --editable ".[test]"
      - run: make run VENV=
      - run: make test-package VENV=
