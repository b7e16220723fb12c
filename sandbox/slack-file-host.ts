// Preload (`--import`) that leads the gateway's downloads from Slack's file host to the fake, on loopback.
// The host's plugin fetches a file only by HTTPS from Slack's own domains, and has no setting for another.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";

const FILE_HOST = "files.slack.com";
/** The plugin looks the name up first, and accepts this range, which is reserved for tests. Nothing dials it. */
const ADDRESS = { address: "198.18.0.1", family: 4 };
const port = Number(process.env.SANDBOX_SLACK_PORT);

dns.promises.lookup = new Proxy(dns.promises.lookup, {
  apply(lookup, self, args: [string, dns.LookupOptions?]) {
    const [host, options] = args;
    if (host !== FILE_HOST) return Reflect.apply(lookup, self, args) as unknown;
    return Promise.resolve(options?.all ? [ADDRESS] : ADDRESS);
  },
});

tls.connect = new Proxy(tls.connect, {
  apply(connect, self, args: [tls.ConnectionOptions?]) {
    if (args[0]?.host !== FILE_HOST) return Reflect.apply(connect, self, args) as unknown;
    const socket = net.connect(port, "127.0.0.1", () => socket.emit("secureConnect"));
    return socket;
  },
});

syncBuiltinESMExports();
