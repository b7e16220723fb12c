#!/usr/bin/env node
// Stands in for Claude Code: it takes its arguments, prints its events, and is a real MCP client. Instead of
// asking a model, it takes orders from the socket that its last argument names (see stand-ins.ts).
import { spawn } from "node:child_process";
import { closeSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Hello, Order } from "./stand-ins.ts";

const args = process.argv.slice(2);
const address = args.at(-1) ?? "";
const config = readFileSync(args[args.indexOf("--mcp-config") + 1] ?? "", "utf8");
const server = (JSON.parse(config) as { mcpServers: { troupe: StdioServerParameters } }).mcpServers.troupe;
const client = new Client({ name: "stand-in", version: "1" });
const status = await client.connect(new StdioClientTransport(server)).then(
  () => "connected",
  () => "failed",
);
const tools = status === "connected" ? (await client.listTools()).tools : [];
print({ type: "system", subtype: "init", mcp_servers: [{ name: "troupe", status }] });

const prompt = ((await json(process.stdin)) as { message: { content: string } }).message.content;
let signalled: Promise<unknown> | undefined;
const orders = connect(address);
const answer = (value: unknown): boolean => orders.write(`${JSON.stringify(value ?? null)}\n`);
const { pid, env } = process;
answer({ pid, args, env, cwd: process.cwd(), prompt, tools, server } satisfies Hello);
for await (const line of createInterface({ input: orders })) answer(await obey(JSON.parse(line) as Order));
process.exit(1);

function print(event: object): void {
  console.log(JSON.stringify(event));
}

async function obey(order: Order): Promise<unknown> {
  if ("call" in order) {
    const result = await client.callTool({ name: order.call, arguments: order.args }).catch(String);
    if (typeof result === "string") return { unreachable: result };
    return JSON.parse((result.content as [{ text: string }])[0].text);
  }
  if ("print" in order) return print(order.print);
  if ("stderr" in order) return new Promise((done) => process.stderr.write(order.stderr, done));
  if ("ignore" in order) return void (signalled = new Promise((done) => process.on(order.ignore, done)));
  if ("await" in order) return signalled;
  if ("close" in order) return closeSync(process.stdout.fd);
  if ("exit" in order) return new Promise(() => process.stdout.write("", () => process.exit(order.exit)));
  const child = `
    process.on("SIGTERM", () => {});
    require("node:net").connect(process.argv[1]).resume().write(JSON.stringify({ pid: process.pid }) + "\\n");`;
  spawn(process.execPath, ["-e", child, address], { detached: order.fork === "own group", stdio: "inherit" });
}
