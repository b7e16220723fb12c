// Preload (`--import`) that keeps a Node process on loopback. The gateway contacts clawhub.ai after every
// boot and has no switch for it. SANDBOX_ALLOW_HOST names one more host, for a real model endpoint.
// This stops accidents; it is not a security boundary.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";

const extraHost = process.env.SANDBOX_ALLOW_HOST;
// A client may resolve the extra host first and then connect by address.
const extraAddresses = new Set<string>();

function allowed(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/i.test(host) || host === extraHost || extraAddresses.has(host);
}

function refusal(host: string): Error {
  return Object.assign(new Error(`the sandbox allows only loopback, not ${host}`), { code: "ENOTFOUND" });
}

type Answer = string | dns.LookupAddress | dns.LookupAddress[];

function remember(host: string, answer: Answer | undefined): void {
  if (host !== extraHost || !answer) return;
  for (const entry of [answer].flat()) extraAddresses.add(typeof entry === "string" ? entry : entry.address);
}

dns.lookup = new Proxy(dns.lookup, {
  apply(lookup, self, [host, ...rest]: [string, ...unknown[]]) {
    const done = rest.pop() as (error: Error | null, answer?: Answer, family?: number) => void;
    if (host && !allowed(host)) return process.nextTick(done, refusal(host));
    const record: typeof done = (error, answer, family) => {
      remember(host, answer);
      done(error, answer, family);
    };
    return Reflect.apply(lookup, self, [host, ...rest, record]) as unknown;
  },
});

dns.promises.lookup = new Proxy(dns.promises.lookup, {
  async apply(lookup, self, args: [string, ...unknown[]]) {
    const [host] = args;
    if (host && !allowed(host)) throw refusal(host);
    const answer = (await Reflect.apply(lookup, self, args)) as Answer;
    remember(host, answer);
    return answer;
  },
});

/** The host named in any of `connect`'s signatures; none for a Unix socket or the default, localhost. */
function hostOf(args: unknown[]): string | undefined {
  const [first, second] = args.flat();
  if (typeof first !== "object" || first === null) return typeof second === "string" ? second : undefined;
  const { host, path } = first as { host?: string; path?: string };
  return path ? undefined : host;
}

// eslint-disable-next-line @typescript-eslint/unbound-method -- the proxy passes `this` on
net.Socket.prototype.connect = new Proxy(net.Socket.prototype.connect, {
  apply(connect, socket: net.Socket, args: unknown[]) {
    const host = hostOf(args);
    if (!host || allowed(host)) return Reflect.apply(connect, socket, args) as unknown;
    process.nextTick(() => socket.destroy(refusal(host)));
    return socket;
  },
});

syncBuiltinESMExports();
