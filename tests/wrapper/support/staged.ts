// Lets the wrapper's sources run as they are, on the addon that was staged.
import { registerHooks } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

export const DIST = resolve(process.env.TROUPE_DIST || join(import.meta.dirname, "../../../dist"));

const LOADER = import.meta.resolve("../../../ts-wrapper/src/loader.ts");

// The loader looks in its own folder, so it is told that it has been staged too.
registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    if (url !== LOADER) return loaded;
    const staged = JSON.stringify(pathToFileURL(join(DIST, "loader.js")));
    return { ...loaded, source: `import.meta.url = ${staged}; ${Buffer.from(loaded.source)}` };
  },
});
