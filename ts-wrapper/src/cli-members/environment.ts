// Which of the gateway's variables a command-line member gets: settings, and no secret that its `env` does not name.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { CliLaunch } from "../native/generated.ts";
import { childEnvironment } from "../native/exec.ts";
import type { Driver } from "./driver.ts";

/** What any of the programs needs to reach its service, and to find a login in the system's key store. */
const SURROUNDINGS =
  /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|DO_NOT_TRACK)$/i;
/** Under a maker's prefix, only a name that is known to be a setting passes: any other may hold a key. */
const SETTING =
  /_(URL|MODEL|HOME|DIR|PROJECT|PROJECT_ID|LOCATION|REGION|VERSION|SANDBOX|CERTIFICATE|MD|MS)$|(^|_)(USE|DISABLE|ENABLE|SKIP|MAX)_/;
/** The host takes whatever follows for the name of one more key. */
const KEY = /_API_KEY/;
/** An address with a login or a query in it. */
const SECRET_ADDRESS = /^(\w+:\/\/)?[^/\s]*@|^\w+:\/\/.*\?/;

export async function environmentFor(
  driver: Driver,
  cli: CliLaunch,
  stateDir: string,
): Promise<NodeJS.ProcessEnv> {
  const isSetting = (name: string): boolean =>
    SURROUNDINGS.test(name) || (driver.variables.test(name) && SETTING.test(name) && !KEY.test(name));
  const hasLogin = (name: string): boolean =>
    /_(PROXY|URL)$/i.test(name) && SECRET_ADDRESS.test(process.env[name] ?? "");
  const isPassed = (name: string): boolean => cli.env.includes(name) || (isSetting(name) && !hasLogin(name));
  // A variable that is set, even to nothing, is not taken from a file.
  const file = driver.loadsEnvFileAbove ? await readFile(join(stateDir, ".env"), "utf8").catch(() => "") : "";
  const blanks = Object.keys(parseEnv(file)).filter((name) => !isPassed(name));
  return { ...Object.fromEntries(blanks.map((name) => [name, ""])), ...childEnvironment(isPassed) };
}
