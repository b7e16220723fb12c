import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: [".tools", "dist", "target", "tests/releases"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["ts-wrapper/src/**/*.ts", "scripts/**/*.ts", "sandbox/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    // The host's API moves monthly, so one folder holds every use of it.
    files: ["ts-wrapper/src/**/*.ts"],
    ignores: ["ts-wrapper/src/host/**"],
    rules: { "no-restricted-imports": ["error", { patterns: ["openclaw", "openclaw/*"] }] },
  },
);
