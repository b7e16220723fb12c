// Writes BUNDLED-LICENSES: the npm packages and crates in the package ask that their notices go with it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, SHIPPED_CRATE } from "./project.ts";

export const NOTICES_FILE = "BUNDLED-LICENSES";
const RULE = `\n${"=".repeat(100)}\n\n`;
const NOTICE = /^(licen[cs]e|copying|copyright|notice)/i;

interface Notice {
  title: string;
  text: string;
}

interface Crate {
  id: string;
  name: string;
  version: string;
  authors: string[];
  license: string | null;
  /** Null for Troupe's own. */
  source: string | null;
  manifest_path: string;
  targets: { kind: string[] }[];
}

interface Metadata {
  packages: Crate[];
  resolve: { nodes: { id: string; deps: { pkg: string; dep_kinds: { kind: string | null }[] }[] }[] };
}

/** `sources` are the files that were bundled. `target` is Rust's name for a platform other than this one. */
export function notices(sources: string[], target?: string): string {
  const roots = new Set(sources.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const linked = [
    ...linkedCrates(target).map(crateNotice),
    notice("The Rust standard library", [mitLicense("The Rust Project Contributors")]),
    notice("SQLite", ["SQLite is in the public domain."]),
  ];
  return [...sections([...roots].map(packageNotice)), ...sections(linked)].sort().join(RULE);
}

/** Those who have the same text share one copy of it. */
function sections(all: Notice[]): string[] {
  return [...Map.groupBy(all, ({ text }) => text)].map(([text, sharing]) => {
    const titles = new Set(sharing.map(({ title }) => `# ${title}\n`).sort());
    return `${[...titles].join("")}\n${text}\n`;
  });
}

/** Parts a build's notices into those that go with its scripts, and with its binaries. */
export function partNotices(text: string): { scripts: string; binaries: string } {
  const isNpm = (section: string): boolean => /^# \S+ \(npm\)\n/.test(section);
  const all = text.split(RULE);
  return { scripts: all.filter(isNpm).join(RULE), binaries: all.filter((one) => !isNpm(one)).join(RULE) };
}

function packageNotice(root: string): Notice {
  const name = root.replace(/^.*node_modules\//, "");
  const files = noticeFiles(root);
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file.`);
  return notice(`${name} (npm)`, read(root, files));
}

function crateNotice({ name, version, authors, license, manifest_path }: Crate): Notice {
  const root = dirname(manifest_path);
  const title = `${name} ${version} (crate, ${license ?? "see below"})`;
  const files = noticeFiles(root);
  // Where the choice is ours, it is MIT.
  const isEither = /MIT( OR |\/)Apache|Apache-2.0( OR |\/)MIT/.test(license ?? "");
  const takesMit = isEither && files.some((file) => /mit/i.test(file));
  const chosen = files.filter((file) => !(takesMit && /apache/i.test(file)));
  if (chosen.length > 0) return notice(title, read(root, chosen));
  // napi's crates are published without the file.
  if (license === "MIT") return notice(title, [mitLicense(authors.join(", ") || `the authors of ${name}`)]);
  throw new Error(`The crate ${name} is linked, but has no licence file.`);
}

/** Leaves out what only runs during the build. */
function linkedCrates(target?: string): Crate[] {
  const { packages, resolve } = cargoMetadata(target);
  const linkable = packages.filter(({ targets }) => !targets.some(({ kind }) => kind.includes("proc-macro")));
  const crates = new Map(linkable.map((crate) => [crate.id, crate]));
  const linked = new Set(packages.filter(({ name }) => name === SHIPPED_CRATE));
  for (const { id } of linked) {
    for (const { pkg, dep_kinds } of resolve.nodes.find((node) => node.id === id)?.deps ?? []) {
      const crate = crates.get(pkg);
      if (crate && dep_kinds.some(({ kind }) => kind === null)) linked.add(crate);
    }
  }
  return [...linked].filter(({ source }) => source !== null);
}

function cargoMetadata(target?: string): Metadata {
  const options = { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity } as const;
  const tuple = target ?? execFileSync("rustc", ["--print=host-tuple"], options).trim();
  const args = ["metadata", "--locked", "--quiet", "--format-version=1", `--filter-platform=${tuple}`];
  return JSON.parse(execFileSync("cargo", args, options)) as Metadata;
}

function noticeFiles(root: string): string[] {
  const files = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => name).filter((name) => NOTICE.test(name));
}

function read(root: string, files: string[]): string[] {
  return files.toSorted().map((file) => readFileSync(join(root, file), "utf8"));
}

function mitLicense(holders: string): string {
  const own = readFileSync(join(ROOT, "LICENSE"), "utf8");
  return `Copyright (c) ${holders}\n\n${own.slice(own.indexOf("Permission is hereby granted"))}`;
}

function notice(title: string, texts: string[]): Notice {
  return { title, text: texts.map((text) => text.trim().replaceAll("\r\n", "\n")).join("\n\n") };
}
