// Stages the export `openclaw-troupe/harness`, with its type declarations.
import { join } from "node:path";
import { build } from "esbuild";
import ts from "typescript";

const SOURCES = "ts-wrapper/src";
const ENTRY = `${SOURCES}/harness.ts`;

/** Gives the files that it bundled. The bundle shares no chunk with the plugin, so it needs no OpenClaw. */
export async function stageHarness(folder: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: [ENTRY],
    outdir: folder,
    bundle: true,
    metafile: true,
    format: "esm",
    platform: "node",
  });
  declareTypes(join(folder, "types"));
  return Object.keys(metafile.inputs);
}

function declareTypes(outDir: string): void {
  const program = ts.createProgram([ENTRY], {
    target: ts.ScriptTarget.ES2024,
    module: ts.ModuleKind.NodeNext,
    types: ["node"],
    strict: true,
    declaration: true,
    emitDeclarationOnly: true,
    stripInternal: true,
    // scripts/test does the checking.
    noCheck: true,
    rootDir: SOURCES,
    outDir,
  });
  const [problem] = program.emit().diagnostics;
  if (problem)
    throw new Error(
      `${problem.file?.fileName}: ${ts.flattenDiagnosticMessageText(problem.messageText, "\n")}`,
    );
}
