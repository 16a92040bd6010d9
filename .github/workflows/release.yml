name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # The tests run here, and leave the static binary, the npm package, the component and the playground in dist/.
  tested:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup target add wasm32-unknown-unknown
      - run: bash .ci/run
      - name: The tag is the version
        run: test "$(dist/willjoin --version)" = "willjoin ${GITHUB_REF_NAME#v}"
      - name: Name the files
        run: |
          mkdir release
          cp dist/willjoin release/willjoin-x86_64-unknown-linux-gnu
          cp dist/willjoin-*.tgz dist/willjoin.component.wasm release
          tar -czf release/willjoin-playground.tar.gz -C dist playground
      - uses: actions/upload-artifact@v4
        with:
          name: tested
          path: release

  native:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: -Ctarget-feature=+crt-static }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, flags: -Ctarget-feature=+crt-static, ending: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }} -Cstrip=symbols
      ENDING: ${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo build --locked --release --package willjoin --target "$TARGET"
      - name: It finds an incident
        run: |
          mkdir release
          cp "target/$TARGET/release/willjoin$ENDING" "release/willjoin-$TARGET$ENDING"
          "release/willjoin-$TARGET$ENDING" check examples/hardening >report.txt
          grep errexit-before-bootstrap report.txt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    needs: [tested, native]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum willjoin* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes willjoin* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
