// The shared gateway's repositories, the teams that work in them, and the GitHub that they are on.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { GITHUB_HOST, GITHUB_TOKEN, startGitHub } from "../../../sandbox/github.ts";
import { addHeldGit } from "../../../sandbox/held-git.ts";
import { makeRepository } from "./repository.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-projects-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

/** It needs what `copy` brings and what `setup` makes. */
const CHECK = `const { readdirSync, readFileSync } = require("node:fs");
for (const file of [".env", "installed.txt"]) readFileSync(file);
const modules = readdirSync("src");
for (const file of modules) require("./src/" + file);
console.log(modules.length + " modules load");
`;

export const GUIDE = "Prices are whole cents, never fractions.";
export const SHOP_FILES = {
  "AGENTS.md": `${GUIDE}\n`,
  "NOTES.md": "Open on weekdays.\n",
  "check.js": CHECK,
  "src/prices.js": "exports.price = () => 250;\n",
  "src/cart.js": 'exports.total = 2 * require("./prices.js").price();\n',
};

export const shop = makeRepository(root, "shop", SHOP_FILES, { ".env": "KEY=private\n" });
export const site = makeRepository(root, "site", { "pages.txt": "home\n" });
const HOSTED = { "acme/shop": shop, "acme/site": site };
for (const [name, repository] of Object.entries(HOSTED)) repository.host(`http://${GITHUB_HOST}/${name}.git`);

const bin = join(root, "bin");
mkdirSync(bin);
export const heldGit = addHeldGit(bin);
export const github = await startGitHub((name, branch) => HOSTED[name]?.pushed(branch));
github.addGh(bin);

export const PROJECT_ENV = {
  PATH: bin + delimiter + process.env.PATH,
  // Otherwise the host puts /usr/bin first, and its git and gh with it.
  OPENCLAW_PATH_BOOTSTRAPPED: "1",
  GH_TOKEN: GITHUB_TOKEN,
  GIT_CONFIG_NOSYSTEM: "1",
};

export const PROJECTS = {
  shop: {
    path: shop.path,
    copy: [".env"],
    setup: ["touch", "installed.txt"],
    verify: ["node", "check.js"],
  },
  site: { path: site.path, verify: ["grep", "home", "pages.txt"] },
};

export const PROJECT_TEAMS = {
  devs: {
    description: "Changes the shop",
    coordination: "orchestrator",
    orchestrator: "lead",
    projects: ["shop"],
    members: {
      lead: { role: "Plans", tools: { allow: ["read"] } },
      ada: { role: "Writes code" },
      ben: { role: "Writes code too" },
      critic: { role: "Reviews", tools: { allow: ["read"] } },
    },
    workflow: { gates: { COMPLETED: { approver: "critic" } } },
  },
  fixer: {
    description: "Makes small changes",
    coordination: "peer",
    projects: ["shop", "site"],
    members: { hand: { role: "Makes small changes" } },
  },
};
