// Usage: node download-node.js VERSION FILE. Saves Node's own build for this machine, once its checksum matches.
// It runs on the old Node that is to be replaced, from 18 on. NODEJS_ORG_MIRROR names another server.
/* global Buffer, console, fetch, process */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";

const [version, file = ""] = process.argv.slice(2);
const folder = `${process.env.NODEJS_ORG_MIRROR || "https://nodejs.org/dist"}/v${version}`;
const archive = `node-v${version}-${process.platform}-${process.arch}.tar.gz`;

/** @param {string} name */
async function download(name) {
  const response = await fetch(`${folder}/${name}`);
  if (!response.ok) throw new Error(`${name}: the server answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

try {
  const sums = (await download("SHASUMS256.txt")).toString().split("\n");
  const bytes = await download(archive);
  if (!sums.includes(`${createHash("sha256").update(bytes).digest("hex")}  ${archive}`))
    throw new Error(`${archive} does not match its checksum`);
  writeFileSync(file, bytes);
} catch (error) {
  console.error(`Could not download Node from ${folder}. ${String(error)}`);
  process.exitCode = 1;
}
