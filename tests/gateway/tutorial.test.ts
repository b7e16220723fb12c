// docs/tutorial.md, word for word: at a terminal, with the packages in a registry and no compiler.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, globSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { Gateway } from "../../sandbox/gateway.ts";
import { PREVIOUS_HOST } from "../../sandbox/hosts.ts";
import { startModel } from "../../sandbox/model.ts";
import { withRegistry } from "../../sandbox/npm-registry.ts";
import { currentPlatform, platformPackage } from "../../ts-wrapper/src/native/platform.ts";
import { published, scratch } from "../wrapper/support/packed.ts";
import { patternOf, stepsOf } from "./support/manual-steps.ts";

const HERE = currentPlatform();
const COMPILER = /^(cargo|rust|zig|clang|c89|c99)|(^|-)(cc|gcc|[cg]\+\+|ld|make)(\b|$)/;
const QUESTION = /\[y\/n\]/i;
/** By a phrase in the member's briefing. The first that is there decides. */
const ANSWERS = [
  ["Answer the goal", "Yes. SQLite is in the public domain: https://sqlite.org/copyright.html"],
  ["Do only the check stage", "Both claims are confirmed."],
  ["Research only this part", "It is in the public domain, and sets no conditions."],
  ["Split the goal", '{"questions": ["What is its licence?", "Does it limit linking?"]}'],
  ["You correct a draft", "We close at 3 pm on Friday."],
  ["You write short", "Please note that on Friday the office will be closing at 3 pm."],
];

/** The doctor warns of a host that is not the tested one. */
const withWarning = (shown) => shown.replace("All is well.", "0 errors, 1 warning.");

function script({ system, prompt }) {
  return { say: ANSWERS.find(([phrase]) => (system + prompt).includes(phrase))?.[1] ?? "Unscripted." };
}

/** A folder for PATH, with every program of this machine but those that build. */
function withoutCompilers(t) {
  const bin = scratch(t);
  const taken = new Set();
  for (const folder of process.env.PATH.split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(folder).filter((one) => !COMPILER.test(one) && !taken.has(one))) {
      symlinkSync(join(folder, name), join(bin, name));
      taken.add(name);
    }
  }
  assert.deepEqual(
    ["cargo", "rustc", "cc", "gcc", "node"].filter((name) => taken.has(name)),
    ["node"],
  );
  return bin;
}

/** Says yes to every question. */
async function type(gateway, [program, ...args]) {
  assert.equal(program, "openclaw");
  const terminal = gateway.console(args, { terminal: true });
  const answer = async () => {
    await terminal.sees(QUESTION);
    terminal.type("y\r");
    return answer();
  };
  // It ends with the command. A command that hangs is closed.
  await answer().catch(() => terminal.close());
  const { code, stdout } = await terminal.ended;
  const output = stripVTControlCharacters(stdout).replaceAll("\r", "");
  if (code !== 0) throw gateway.failure(`openclaw ${args.join(" ")} exited with ${code}:\n${output}`);
  return output;
}

test("the tutorial", async (t) => {
  const model = await startModel(script);
  const host = process.env.TROUPE_PREVIOUS_HOST ? PREVIOUS_HOST : undefined;
  const gateway = await Gateway.create({ model, host, env: { PATH: withoutCompilers(t) } });
  t.after(() => gateway.dispose().then(() => model.close()));
  const [packages] = await Promise.all([published(t, [HERE, "plan9-mips"]), gateway.start()]);
  await withRegistry(gateway, packages, async () => {
    for (const { file, content, words, shows = "…" } of stepsOf("docs/tutorial.md")) {
      if (file) writeFileSync(join(gateway.dir, file), content);
      else assert.match(await type(gateway, words), patternOf(host ? withWarning(shows) : shows));
    }
  });
  assert.equal(model.log.length, 7, "five turns of research, and two of notes");

  // What follows is where the pinned host puts things.
  if (host) return;
  // Command-line members get their tools through the command in the host's copy of the package.
  const copies = globSync(`tmp/plugin-captures/**/${platformPackage(HERE)}/bin/troupe`, {
    cwd: gateway.stateDir,
  });
  assert.match(
    execFileSync(join(gateway.stateDir, copies[0]), ["--version"], { encoding: "utf8" }),
    /^troupe \d/,
  );
});
