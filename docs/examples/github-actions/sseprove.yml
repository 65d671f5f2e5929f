# Copy this to .github/workflows/sseprove.yml.
name: sseprove

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5

      - name: Clone sseprove
        uses: actions/checkout@v5
        with:
          # Your own copy. Pin it with `ref`; a private one also needs `token`.
          repository: your-org/sseprove
          path: .sseprove
      - uses: actions/setup-go@v6
        with:
          go-version-file: .sseprove/go.mod
          cache-dependency-path: .sseprove/go.sum
      - run: go install ./cmd/sseprove
        working-directory: .sseprove

      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the packages that your page imports
        if: hashFiles('package-lock.json') != ''
        run: npm ci

      # Counting jobs, not the matrix's values, leaves no share undone when the matrix is edited.
      - run: sseprove gate --shard "$((INDEX + 1))/$TOTAL" --html sseprove-out/report.html
        env:
          INDEX: ${{ strategy.job-index }}
          TOTAL: ${{ strategy.job-total }}

      - name: Keep the report and the counterexamples
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: sseprove-${{ strategy.job-index }}
          path: sseprove-out
