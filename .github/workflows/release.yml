name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { runner: macos-14, platform: macos-aarch64 }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: alignment-${{ matrix.platform }}.tar.gz
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - run: cargo build --release --locked
      - name: Check that the binary runs and is the tagged version
        run: test "$(target/release/alignment --version)" = "alignment ${GITHUB_REF_NAME#v}"
      - run: tar -czf "$ARCHIVE" LICENSE -C target/release alignment alignment-hook
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.ARCHIVE }}

  publish:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md." -- *.tar.gz SHA256SUMS
