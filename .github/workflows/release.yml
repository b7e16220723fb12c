# Builds the npm packages, and runs each on a machine of its own kind.
# The tarballs are left as this run's artifact. Nothing is published.
name: Release

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  NODE_VERSION: "24"

jobs:
  # The platforms that scripts/release cannot build for.
  native:
    name: build ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      matrix:
        include:
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    steps:
      - &checkout
        uses: actions/checkout@v7
        with:
          persist-credentials: false
      - &node
        uses: actions/setup-node@v7
        with:
          node-version: ${{ env.NODE_VERSION }}
          check-latest: true
          package-manager-cache: false
      - name: Build
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: node scripts/build.ts --no-tarball
      - name: Build in Alpine
        if: ${{ endsWith(matrix.platform, '-musl') }}
        run: |
          docker run --rm -v "$PWD:/troupe" -w /troupe "node:$NODE_VERSION-alpine" sh -ec '
            apk add --no-cache build-base rustup
            rustup-init -y --profile minimal
            . "$HOME/.cargo/env"
            node scripts/build.ts --no-tarball'
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.platform }}
          path: dist
          if-no-files-found: error
          retention-days: 3

  packages:
    needs: native
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - *checkout
      - *node
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: ${{ runner.temp }}/builds
      - name: Build the other platforms, and pack them all
        run: |
          builds=("$RUNNER_TEMP"/builds/*)
          scripts/release "${builds[@]/#/--add=}"
      - name: Check that the crates can be published
        run: cargo package --locked --workspace --exclude troupe-napi
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: release/*.tgz
          if-no-files-found: error

  smoke:
    name: run ${{ matrix.platform }}
    needs: packages
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-26-intel }
          - { platform: darwin-arm64, runner: macos-26 }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - *checkout
      - *node
      - uses: actions/download-artifact@v8
        with:
          name: packages
          path: release
      - name: Unpack
        run: tar -xzf release/openclaw-troupe-"$PLATFORM"-*.tgz
      - name: Run a team
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: node scripts/smoke.ts package "$PLATFORM"
      - name: Run a team in Alpine
        if: ${{ endsWith(matrix.platform, '-musl') }}
        run: |
          docker run --rm -v "$PWD:/troupe" -w /troupe "node:$NODE_VERSION-alpine" \
            node scripts/smoke.ts package "$PLATFORM"
