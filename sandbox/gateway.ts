// A throw-away real OpenClaw gateway. It has its own home, state and environment, so it cannot touch the
// user's installation.
import { spawn, type ChildProcessByStdio } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { baseConfig, type Config, type ConfigOptions } from "./config.ts";
import { openConsole, type Console } from "./console.ts";
import { launcherOf } from "./hosts.ts";
import { Journal, PATIENCE_MS, type WaitOptions } from "./journal.ts";
import { freePort } from "./serve.ts";

const ROOT = join(import.meta.dirname, "..");
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STOP_GRACE_MS = 90_000;

export interface GatewayOptions extends ConfigOptions {
  /** Extra variables for the gateway and the CLI. `NODE_OPTIONS` is added to the sandbox's own. */
  env?: Record<string, string>;
  /** Where its folder is made. Default: the temporary folder. */
  parent?: string;
  /** A version of OpenClaw from hosts.ts. Default: the pinned one. */
  host?: string;
}

export interface CliOptions {
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export interface CliResult {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

interface Launched {
  child: ChildProcessByStdio<null, Readable, Readable>;
  /** Settles when the launcher and the child that shares its pipes are both gone. */
  closed: Promise<number | null>;
}

export class Gateway {
  readonly dir: string;
  readonly stateDir: string;
  readonly configPath: string;
  readonly token = randomUUID();
  readonly port: number;
  readonly #launcher: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #journal = new Journal<string>("the gateway log", (line) => line);
  readonly #live = new Set<Launched>();
  #server?: Launched & { exited: AbortSignal };

  /** Makes the folder and the config. Nothing runs until `start`. */
  static async create(options: GatewayOptions): Promise<Gateway> {
    return new Gateway(options, await freePort());
  }

  private constructor(options: GatewayOptions, port: number) {
    this.port = port;
    this.#launcher = launcherOf(options.host);
    this.dir = mkdtempSync(join(options.parent ?? tmpdir(), "troupe-"));
    this.stateDir = join(this.dir, "state");
    this.configPath = join(this.stateDir, "openclaw.json");
    process.on("exit", this.#destroy);
    for (const signal of SIGNALS) process.on(signal, exitOn);
    for (const name of ["home", "tmp", "state"]) mkdirSync(join(this.dir, name), { mode: 0o700 });
    if (options.telegram) this.watchLog(options.telegram.hearLog);
    const own = this.#cleanEnv(options.model.url);
    const NODE_OPTIONS = [own.NODE_OPTIONS, options.env?.NODE_OPTIONS].join(" ").trim();
    this.#env = { ...own, ...options.env, NODE_OPTIONS };
    this.#writeConfig(baseConfig(options, { port, token: this.token, log: join(this.dir, "openclaw.log") }));
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Every line that the gateway printed, across restarts. */
  get log(): string[] {
    return this.#journal.entries;
  }

  /** Runs `openclaw ...args` against this sandbox. */
  cli(...args: string[]): Promise<CliResult> {
    return this.cliWith({}, ...args);
  }

  /** The same, with more variables or more time. */
  async cliWith({ env, timeoutMs = 2 * PATIENCE_MS }: CliOptions, ...args: string[]): Promise<CliResult> {
    const { child, closed } = this.#launch(args, env);
    const watchdog = setTimeout(() => signalGroup(child, "SIGKILL"), timeoutMs);
    const [code, stdout, stderr] = await Promise.all([closed, text(child.stdout), text(child.stderr)]);
    clearTimeout(watchdog);
    return { code, stdout, stderr };
  }

  /** Starts `openclaw ...args`, for a test that reads it or types into it while it runs. */
  console(args: string[], { terminal = false } = {}): Console {
    return openConsole([process.execPath, this.#launcher, ...args], {
      cwd: this.dir,
      env: this.#env,
      terminal,
    });
  }

  /** `source` is a folder, a tarball, `npm:<name>@<version>` or `git:<url>`. */
  async install(source: string): Promise<void> {
    const spec = /^(npm|git):/.test(source) ? source : resolve(source);
    const result = await this.cli("plugins", "install", spec, "--force", "--accept-capabilities");
    if (result.code !== 0)
      throw this.failure(`Installing ${source} failed:\n${result.stdout}${result.stderr}`);
  }

  readConfig(): Config {
    return JSON.parse(readFileSync(this.configPath, "utf8")) as Config;
  }

  editConfig(edit: (config: Config) => void): void {
    const config = this.readConfig();
    edit(config);
    this.#writeConfig(config);
  }

  /** Resolves when the gateway is ready. After `stop` or `kill` it starts again on the same state. */
  async start(): Promise<void> {
    if (this.#server && !this.#server.exited.aborted) throw new Error("The gateway is already running");
    const since = this.log.length;
    const launched = this.#launch(["gateway", "run"]);
    const exit = new AbortController();
    this.#server = { ...launched, exited: exit.signal };
    for (const input of [launched.child.stdout, launched.child.stderr]) {
      createInterface({ input }).on("line", (line) => this.#journal.add(line));
    }
    void launched.closed.then((code) => exit.abort(`The gateway exited (${code ?? "killed"})`));
    await this.waitForLog(/\[gateway\] ready\b/, { since });
  }

  /** A clean shutdown, or a kill if that takes too long. Gives the exit code, which is null after a kill. */
  async stop(): Promise<number | null> {
    if (!this.#server) return null;
    const { child, closed } = this.#server;
    const impatience = setTimeout(() => void this.kill(), STOP_GRACE_MS);
    child.kill("SIGTERM");
    return closed.finally(() => clearTimeout(impatience));
  }

  /** A crash: SIGKILL for the launcher and the gateway that it forked. */
  async kill(): Promise<void> {
    if (!this.#server || this.#server.exited.aborted) return;
    signalGroup(this.#server.child, "SIGKILL");
    await this.#server.closed;
  }

  watchLog(listener: (line: string) => void): void {
    this.#journal.watch(listener);
  }

  /** The first matching line. Fails at once, with the end of the log, if the gateway exits first. */
  waitForLog(pattern: RegExp, options: WaitOptions = {}): Promise<string> {
    const matches = Object.assign((line: string) => line.search(pattern) >= 0, {
      toString: () => String(pattern),
    });
    return this.#journal.waitFor(matches, { signal: this.#server?.exited, ...options });
  }

  /** An error that carries the end of the gateway's log. */
  failure(message: string): Error {
    return new Error(`${message}\n--- gateway log ---\n${this.#journal.tail()}`);
  }

  /** Ends every process and deletes the folder. The same happens by itself when this process exits. */
  async dispose(): Promise<void> {
    for (const { child } of this.#live) signalGroup(child, "SIGKILL");
    await Promise.all([...this.#live].map(({ closed }) => closed));
    this.#destroy();
    process.off("exit", this.#destroy);
    for (const signal of SIGNALS) process.off(signal, exitOn);
  }

  // Synchronous, because an exit handler cannot wait.
  readonly #destroy = (): void => {
    for (const { child } of this.#live) signalGroup(child, "SIGKILL");
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  };

  #launch(args: string[], env?: NodeJS.ProcessEnv): Launched {
    // `detached` makes a process group, the only handle on the child that the launcher forks.
    const child = spawn(process.execPath, [this.#launcher, ...args], {
      cwd: this.dir,
      env: { ...this.#env, ...env },
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    child.on("error", (error) => this.#journal.add(String(error)));
    const launched: Launched = { child, closed: new Promise((done) => child.on("close", done)) };
    this.#live.add(launched);
    child.on("close", () => this.#live.delete(launched));
    return launched;
  }

  // By rename, so that the gateway's watcher never reads half a file.
  #writeConfig(config: Config): void {
    const draft = join(this.dir, "openclaw.json.new");
    writeFileSync(draft, JSON.stringify(config, null, 2), { mode: 0o600 });
    renameSync(draft, this.configPath);
  }

  #cleanEnv(modelUrl: string): NodeJS.ProcessEnv {
    return {
      PATH: process.env.PATH,
      HOME: join(this.dir, "home"),
      TMPDIR: join(this.dir, "tmp"),
      OPENCLAW_STATE_DIR: this.stateDir,
      OPENCLAW_CONFIG_PATH: this.configPath,
      NODE_OPTIONS: `--import=${import.meta.resolve("./loopback-only.ts")}`,
      SANDBOX_ALLOW_HOST: new URL(modelUrl).hostname.replace(/^\[|\]$/g, ""),
      NODE_COMPILE_CACHE: join(ROOT, ".tools", "compile-cache"),
      NO_COLOR: "1",
      DO_NOT_TRACK: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_NO_RESPAWN: "1",
      OPENCLAW_SKIP_CANVAS_HOST: "1",
      OPENCLAW_SKIP_GMAIL_WATCHER: "1",
    };
  }
}

/** Node skips exit handlers when a signal ends it, so turn the signal into an exit. */
function exitOn(signal: (typeof SIGNALS)[number]): void {
  process.exit(128 + constants.signals[signal]);
}

function signalGroup({ pid }: Launched["child"], signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
