// A sandbox whose files are on this machine, as Docker's are. The host lays out its folders and maps its paths,
// and only the container is a stand-in. The gateway's tests have a sandbox on another machine.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import "./support/staged.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-")));
after(() => rmSync(root, { recursive: true, force: true }));
Object.assign(process.env, { HOME: root, OPENCLAW_STATE_DIR: join(root, "state") });
const { registerSandboxBackend } = await import("openclaw/plugin-sdk/sandbox");
const { checkSandboxed } = await import("../../ts-wrapper/src/host/members/checks.ts");
const { withHostPaths } = await import("../../ts-wrapper/src/host/tools/deliverables.ts");
const { sandboxOf } = await import("../../ts-wrapper/src/host/members/sandbox.ts");

registerSandboxBackend("stand-in", async ({ workspaceDir }) => ({
  id: "stand-in",
  runtimeId: "box",
  runtimeLabel: "box",
  workdir: "/workspace",
  async runShellCommand({ script, args = [] }) {
    const mounted = args.map((arg) => arg.replace(/^\/workspace/, workspaceDir));
    const { status, stdout, stderr } = spawnSync("sh", ["-c", script, "sh", ...mounted]);
    return { code: status, stdout: Buffer.from(`${stdout}`.replaceAll(workspaceDir, "/workspace")), stderr };
  },
  buildExecSpec: () => Promise.reject(new Error("the container is gone")),
}));

const session = "agent:coder:subagent:troupe-x-a0001";
const workspace = join(root, "workspace");
const sandbox = { mode: "all", backend: "stand-in", workspaceRoot: join(root, "sandboxes") };
const api = {
  runtime: {
    config: {
      current: () => ({ agents: { defaults: { skipBootstrap: true }, entries: { coder: { sandbox } } } }),
    },
    sandbox: { resolveWorkspaceAuthority: () => ({ sandboxed: true }) },
    agent: { resolveAgentWorkspaceDir: () => workspace },
    state: { resolveStateDir: () => join(root, "state") },
  },
};
const { workspaceDir: folder } = await sandboxOf(api, session);
const { signal } = new AbortController();
const check = { id: "c", command: ["sh", "-c", "pwd > where"], cwd: null, session, timeout_ms: 60_000 };

test("a deliverable is looked for in the sandbox's folder, and nowhere outside it", async () => {
  const place = async (path) =>
    (await withHostPaths(api, { session }, { deliverables: [{ path }] })).args.deliverables[0].path;
  const { origin } = await withHostPaths(api, { session, workspace }, { deliverables: [] });
  assert.equal(origin.workspace, folder);
  assert.ok(folder.startsWith(sandbox.workspaceRoot), folder);
  writeFileSync(join(folder, "report.txt"), "x");
  for (const path of ["report.txt", "/workspace/report.txt"])
    assert.equal(await place(path), join(folder, "report.txt"));
  const beside = join(root, "beside");
  writeFileSync(beside, "x");
  for (const path of [beside, process.execPath, "../other"])
    await assert.rejects(place(path), /is outside your workspace/);
  // The host refuses a link, in words that depend on where it leads.
  for (const [name, target] of Object.entries({ near: beside, far: process.execPath })) {
    symlinkSync(target, join(folder, name));
    await assert.rejects(place(name), /container-only|escapes allowed mounts/);
  }
});

test("verify does not fall back to this machine when the sandbox fails", async () => {
  const { outcome, output } = await checkSandboxed(api, check, signal);
  assert.equal(outcome, "not_started");
  assert.match(output, /sandbox cannot be reached: the container is gone/);
  assert.ok(!existsSync(join(folder, "where")));
});

test("verify_on_host runs in the sandbox's folder", async () => {
  assert.equal((await checkSandboxed(api, { ...check, on_host: true }, signal)).outcome, "passed");
  assert.equal(readFileSync(join(folder, "where"), "utf8").trim(), folder);
});
