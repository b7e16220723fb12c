// Bundles the Control UI tab into a staged plugin, as tab.js and tab.css.
import { build } from "esbuild";

export async function stageTab(folder: string): Promise<void> {
  await build({
    entryPoints: ["main.ts", "style.css"].map((name) => ({
      in: `ts-wrapper/src/tab/page/${name}`,
      out: "tab",
    })),
    outdir: folder,
    bundle: true,
    format: "esm",
    target: "es2023",
  });
}
