// A child process that owns a state folder. It is used like an `Engine`.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { newFolder } from "./disk.ts";

/** Saves each process from stripping the types again. */
const NODE_COMPILE_CACHE = newFolder();

/** The process died before it answered. */
export class Died extends Error {}

export class Owner {
  #child;
  #waiting = new Map();
  #orders = 0;
  #isDead = false;
  /** Resolves to the signal that ended it, once all its answers are in. */
  ended;

  /** `launcher` is a command that runs the rest of its arguments. */
  constructor(t, { env, launcher = [] } = {}) {
    const [program, ...args] = [...launcher, process.execPath, join(import.meta.dirname, "owner-process.ts")];
    const stdio = ["ignore", "inherit", "inherit", "ipc"];
    this.#child = spawn(program, args, { env: { ...process.env, NODE_COMPILE_CACHE, ...env }, stdio });
    this.#child.on("message", ({ id, value, error }) => {
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      return error ? reject(new Error(error)) : resolve(value);
    });
    this.ended = new Promise((resolve) =>
      this.#child.on("close", (_, signal) => {
        this.#isDead = true;
        for (const { reject } of this.#waiting.values()) reject(new Died());
        resolve(signal);
      }),
    );
    t.after(() => this.kill());
  }

  get pid() {
    return this.#child.pid;
  }

  /** Gives the openclaw.json for the next `open`. */
  configure = (host) => this.#ask("configure", host);
  setVariable = (name, value) => this.#ask("setVariable", { [name]: value });
  open = (folder) => this.#ask("open", folder);
  call = (request) => this.#ask("call", request);
  poll = () => this.#ask("poll");
  close = () => this.#ask("close");
  /** Starts a program that outlives it, and gives its id. */
  spawn = (...command) => this.#ask("spawn", command);

  kill() {
    this.#child.kill("SIGKILL");
    return this.ended;
  }

  #ask(order, argument) {
    if (this.#isDead) return Promise.reject(new Died());
    return new Promise((resolve, reject) => {
      const id = ++this.#orders;
      this.#waiting.set(id, { resolve, reject });
      // If it cannot be sent, the process is about to be found dead.
      this.#child.send({ id, order, argument }, () => {});
    });
  }
}
