// Stands in for the plugin after the host's `git:` install, which runs no build. It names the command that
// completes the install, and provides it. It is JavaScript because nothing has been compiled yet.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import process from "node:process";

const NOT_BUILT =
  "Troupe was installed from source and is not built yet. To complete the install, run `openclaw troupe build`. " +
  "It needs Rust 1.89 or newer (https://rustup.rs) and a C compiler, and takes a few minutes.";
const description = "Complete Troupe's install by building it";

/** @type {import("openclaw/plugin-sdk/plugin-entry").OpenClawPluginDefinition} */
export default {
  id: "troupe",
  name: "Troupe",
  register(api) {
    api.registerCli(
      ({ program }) => {
        const troupe = program.command("troupe").description(NOT_BUILT);
        troupe.argument("[command...]").allowUnknownOption();
        troupe.action(() => fail(NOT_BUILT));
        troupe
          .command("build")
          .description(description)
          .action(() => complete(api.rootDir ?? ""));
      },
      { descriptors: [{ name: "troupe", description, hasSubcommands: true }] },
    );
    if (api.registrationMode === "cli-metadata") return;
    api.registerService({ id: "troupe", start: ({ logger }) => logger.error(NOT_BUILT) });
    for (const name of ["team", "agent"]) {
      api.registerCommand({
        name,
        description: "Troupe is not built yet",
        acceptsArgs: true,
        requireAuth: false,
        handler: () => ({ text: NOT_BUILT }),
      });
    }
  },
};

/** @param {string} root The installed folder, not the host's copy of it. */
function complete(root) {
  try {
    build(root);
  } catch (error) {
    return fail(error instanceof Error ? error.message : String(error));
  }
  const openclaw = [process.argv[1] ?? "", "plugins", "reload", "troupe"];
  const reloaded = spawnSync(process.execPath, openclaw, { stdio: "ignore" }).status === 0;
  process.stdout.write(
    reloaded
      ? "Troupe is built, and the gateway has loaded it.\n"
      : "Troupe is built. It loads when the gateway next starts, or with `openclaw plugins reload troupe`.\n",
  );
}

/**
 * Works on a copy, because the host copies the installed folder at each load, build output and all.
 * @param {string} root
 */
function build(root) {
  if (!existsSync(join(root, "Cargo.toml")))
    throw new Error(
      "This copy of Troupe has no source. Install it with npm again, without --ignore-scripts.",
    );
  const copy = mkdtempSync(join(tmpdir(), "troupe-build-"));
  const [draft, dist] = [join(root, "dist.new"), join(root, "dist")];
  try {
    const filter = (/** @type {string} */ path) =>
      !/^(\.git|node_modules|target)$/.test(relative(root, path));
    cpSync(root, copy, { recursive: true, filter });
    const script = [join(copy, "scripts", "build.ts"), "--no-tarball"];
    if (spawnSync(process.execPath, script, { stdio: "inherit" }).status !== 0)
      throw new Error("The build failed. Put that right, and run `openclaw troupe build` again.");
    // By rename, so that the host never loads half of it.
    for (const folder of [draft, dist]) rmSync(folder, { recursive: true, force: true });
    cpSync(join(copy, "dist"), draft, { recursive: true });
    renameSync(draft, dist);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

/** @param {string} message */
function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exitCode = 1;
}
