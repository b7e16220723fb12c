// npm's `prepare` script, which builds Troupe when it is installed from git, or packed.
// It is JavaScript because npm also runs it at each install in the checkout, on whatever Node is there.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import process from "node:process";

const { npm_command: command, npm_config_local_prefix: project } = process.env;
const isOwnProject = project !== undefined && realpathSync(project) === realpathSync(".");
// For a git dependency, npm first installs in the clone, and then runs this again to pack it.
if (isOwnProject && command !== "pack" && command !== "publish") process.exit(0);

if (!process.features.typescript) {
  process.stderr.write(`Building Troupe needs Node 24.16 or newer, and this is ${process.version}.\n`);
  process.exit(1);
}
// `npm pack --json` keeps the standard output for itself.
const { status } = spawnSync(process.execPath, ["scripts/build.ts", "--no-tarball"], { stdio: [0, 2, 2] });
process.exit(status ?? 1);
