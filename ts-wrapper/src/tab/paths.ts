// Where the tab's parts are.

/** The framed page, behind the host's authentication. */
export const PAGE_PATH = "/plugins/troupe/tab";
/** Its data, behind its ticket. */
export const DATA_PATH = "/plugins/troupe/tab-data";
/** In the plugin's folder. The host serves a native page only from a folder of its own under dist/. */
export const SCRIPT = "dist/tab/index.js";
