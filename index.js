// The plugin's entry where the repository itself is installed, as from a git URL. dist/ has its own.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { URL } from "node:url";
import unbuilt from "./ts-wrapper/src/host/from-source.js";

const isBuilt = existsSync(new URL("dist/index.js", import.meta.url));

export default isBuilt ? createRequire(import.meta.url)("./dist/index.js").default : unbuilt;
