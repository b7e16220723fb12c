// What a process holds, as Linux shows it.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A thread or a descriptor may go between the listing and the look. */
function lookAtEach(folder, look) {
  return readdirSync(folder).flatMap((name) => {
    try {
      return [look(`${folder}/${name}`)];
    } catch {
      return [];
    }
  });
}

/** `own` is what can be told to be Troupe's, on the state folder `folder`. */
export function footprint(pid, folder) {
  const threads = lookAtEach(`/proc/${pid}/task`, (thread) => readFileSync(`${thread}/comm`, "utf8"));
  const files = lookAtEach(`/proc/${pid}/fd`, (link) => ({
    target: readlinkSync(link),
    info: readFileSync(link.replace("/fd/", "/fdinfo/"), "utf8"),
  }));
  const own = files.filter(({ target }) => target.startsWith(folder));
  const maps = readFileSync(`/proc/${pid}/maps`, "utf8");
  return {
    own: {
      threads: threads.filter((name) => name === "troupe\n").length,
      files: own.length,
      locks: own.flatMap(({ info }) => info.match(/^lock:/gm) ?? []).length,
      addons: new Set(maps.match(/\/\S+\/troupe\.\S+\.node/g)).size,
    },
    all: { threads: threads.length, files: files.length },
  };
}
