import { dirname, join, relative, sep } from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const WRAPPER = join(import.meta.dirname, "ts-wrapper/src");

/** The wrapper's folders. Each imports only from those before it, so they form no cycle. */
const LAYERS = [
  ...["base", "native", "service", "cli-members", "cli", "tab", "tab/page/styles", "tab/page"],
  ...["gateway", "chat", "posts", "presses", "rooms", "switching", "members", "tools", "hooks", "cli"].map(
    (feature) => `host/${feature}`,
  ),
  // The entry points.
  "host/control-ui",
  "host",
  "",
];

const folderOf = (file) => relative(WRAPPER, dirname(file)).replaceAll(sep, "/");

/** Why `file` may not import `name`, if it may not. */
function objection(file, name) {
  const own = folderOf(file);
  if (!LAYERS.includes(own)) return `Add ${own} to LAYERS in eslint.config.js.`;
  // The host's API moves monthly, so one folder holds every use of it.
  if (/^openclaw(\/|$)/.test(name) && !own.startsWith("host")) return "Only host/ imports openclaw.";
  const other = name.startsWith(".") ? folderOf(join(dirname(file), name)) : undefined;
  if (LAYERS.indexOf(other) > LAYERS.indexOf(own)) return `${own}/ comes before ${other}/ in LAYERS.`;
}

// no-restricted-imports neither resolves paths nor sees import().
const layers = {
  create: (context) => ({
    "Literal.source"(node) {
      const message = objection(context.filename, node.value);
      if (message) context.report({ node, message });
    },
  }),
};

export default defineConfig(
  { ignores: [".tools", "dist", "release", "target", "tests/releases"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["ts-wrapper/src/**/*.{ts,tsx}", "scripts/**/*.ts", "sandbox/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["ts-wrapper/src/**/*.{ts,tsx,js}"],
    plugins: { troupe: { rules: { layers } } },
    rules: { "troupe/layers": "error" },
  },
);
