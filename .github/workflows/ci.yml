name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [lint, scenarios, test, test-slow, test-race, test-real, release]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install tmux, and allow the namespaces that isolate the real agents
        if: matrix.target == 'test-real'
        run: |
          sudo apt-get install --yes tmux
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }}
      - if: always() && (matrix.target == 'test' || matrix.target == 'test-real')
        uses: actions/upload-artifact@v4
        with:
          name: junit-${{ matrix.target }}
          path: .reports/*.xml
          include-hidden-files: true
