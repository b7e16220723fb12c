// Bundles the Control UI tab into a staged plugin, as one script.
import { join } from "node:path";
import { build } from "esbuild";
import { SCRIPT } from "../ts-wrapper/src/tab/paths.ts";

/** Dagre is published with this package built in. */
const PREBUNDLED = ["node_modules/@dagrejs/graphlib"];

/** Gives the files that it bundled. */
export async function stageTab(folder: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: ["ts-wrapper/src/host/control-ui/index.ts"],
    outfile: join(folder, SCRIPT),
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: "es2023",
    loader: { ".css": "text" },
  });
  return [...Object.keys(metafile.inputs), ...PREBUNDLED];
}
