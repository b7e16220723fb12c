// Which of the gateway's variables a command-line member gets.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { CliLaunch } from "../generated.ts";
import { childEnvironment } from "../util.ts";
import type { Driver } from "./driver.ts";

/** What any of the programs needs to reach its service, and to find a login in the system's key store. */
const SURROUNDINGS =
  /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|DO_NOT_TRACK)$/i;
/** The host's own, under a maker's prefix: for its usage page, its key rotation and its subscription. */
const HOSTS_OWN = /_ADMIN_(API_)?KEY$|_API_KEY(S|_\w+)$|^ANTHROPIC_OAUTH_TOKEN$/;

export async function environmentFor(
  driver: Driver,
  cli: CliLaunch,
  stateDir: string,
): Promise<NodeJS.ProcessEnv> {
  const isPassed = (name: string): boolean =>
    SURROUNDINGS.test(name) ||
    (driver.variables.test(name) && !HOSTS_OWN.test(name)) ||
    cli.env.includes(name);
  // A variable that is set, even to nothing, is not taken from a file.
  const file = driver.loadsEnvFileAbove ? await readFile(join(stateDir, ".env"), "utf8").catch(() => "") : "";
  const blanks = Object.keys(parseEnv(file)).filter((name) => !isPassed(name));
  return { ...Object.fromEntries(blanks.map((name) => [name, ""])), ...childEnvironment(isPassed) };
}
