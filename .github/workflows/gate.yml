name: gate

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/run

  replays:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/kbot-replay
      - run: kbot-replay verify testdata/golden --junit report.xml
      - run: kbot-replay audit testdata/golden/showcase.rep
      - run: kbot-replay soak --for 30s --seed ${{ github.run_id }} -o found
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report-${{ matrix.os }}
          path: |
            report.xml
            found
