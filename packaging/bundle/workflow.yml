# NOT YET RUN. Copy this to .github/workflows/bundle.yml to test and build on all three systems, on GitHub Actions.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  licence-texts:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/upload-artifact@v7
        with:
          name: licence-texts
          path: /usr/share/common-licenses

  bundle:
    needs: licence-texts
    env:
      MEDQA_LICENCE_TEXTS: ${{ github.workspace }}/build/licence-texts
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs on systems no older than the one that built it.
          - { os: ubuntu-24.04, python: .venv-tools/bin/python, bundle: dist/medqa-studio }
          - { os: windows-latest, python: .venv-tools/Scripts/python, bundle: dist/medqa-studio }
          - { os: macos-latest, python: .venv-tools/bin/python, bundle: dist/MedQA Studio.app }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v8
        with:
          name: licence-texts
          path: build/licence-texts
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xdotool
      - if: runner.os == 'Windows'
        run: command -v iscc || choco install innosetup --no-progress
      - run: python packaging/run.py test --slow
      - run: python packaging/run.py bundle
      - run: ${{ matrix.python }} packaging/trials/bundle.py "${{ matrix.bundle }}"
      - uses: actions/upload-artifact@v7
        with:
          name: medqa-studio-${{ runner.os }}
          path: dist/medqa-studio-*
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: screenshots-${{ runner.os }}
          path: dist/screenshots
