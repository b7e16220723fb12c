# Builds the napi-rs addon on each platform, and joins the builds into one npm tarball.
# The tarball is left as this run's artifact. Nothing is published.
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
  MACOSX_DEPLOYMENT_TARGET: "13.5"

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      # Each is built where it can also be run. The Linux runners' glibc, 2.35, is the oldest that will do.
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ env.NODE_VERSION }}
          check-latest: true
          package-manager-cache: false
      - name: Build and smoke-test
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          export RUSTUP_TOOLCHAIN=stable
          node scripts/build.ts --no-tarball
          node scripts/smoke.ts dist "$PLATFORM"
      - name: Build and smoke-test in Alpine
        if: ${{ endsWith(matrix.platform, '-musl') }}
        run: |
          docker run --rm -e PLATFORM -v "$PWD:/troupe" -w /troupe "node:$NODE_VERSION-alpine" sh -ec '
            apk add --no-cache build-base rustup
            rustup-init -y --profile minimal
            . "$HOME/.cargo/env"
            node scripts/build.ts --no-tarball
            node scripts/smoke.ts dist "$PLATFORM"'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: dist
          if-no-files-found: error
          retention-days: 3

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ env.NODE_VERSION }}
          check-latest: true
          package-manager-cache: false
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: ${{ runner.temp }}/builds
      - name: Assemble and pack
        run: |
          npm ci --ignore-scripts
          node scripts/assemble.ts "$RUNNER_TEMP/assembled" "$RUNNER_TEMP"/builds/*
          npm pack "$RUNNER_TEMP/assembled"
      - name: Smoke-test the tarball
        run: |
          tar -xzf openclaw-troupe-*.tgz -C "$RUNNER_TEMP"
          node scripts/smoke.ts "$RUNNER_TEMP/package" linux-x64-gnu
      - uses: actions/upload-artifact@v4
        with:
          name: openclaw-troupe
          path: openclaw-troupe-*.tgz
          if-no-files-found: error
