// The framed tab's two routes on a plain server, as the host would call them.
import { EventEmitter, once } from "node:events";
import { pathToFileURL } from "node:url";
import { serve } from "../../../sandbox/serve.ts";
import { DIST } from "./staged.ts";
import { revision } from "../../../ts-wrapper/src/service/changes.ts";
import { DATA_PATH, PAGE_PATH } from "../../../ts-wrapper/src/tab/paths.ts";
import { serveData, servePage } from "../../../ts-wrapper/src/tab/server.ts";

export async function openTab(t) {
  const handled = new EventEmitter();
  const { url, close } = await serve(async (request, response) => {
    if (request.url.startsWith(DATA_PATH)) await serveData(request, response);
    else await servePage(request, response, { folder: pathToFileURL(`${DIST}/`), home: "/troupe" });
    handled.emit("request", response);
  });
  t.after(close);
  const page = await fetch(url + PAGE_PATH);
  const [, ticket] = /data-troupe-ticket="(\w+)"/.exec(await page.text());
  const dataUrl = url + DATA_PATH;
  const call = (route, params, init) =>
    fetch(`${dataUrl}/${route}?${new URLSearchParams({ ticket, ...params })}`, init);
  return {
    page,
    ticket,
    dataUrl,
    call,
    renew: () => fetch(`${url}${PAGE_PATH}/renew?ticket=${ticket}`),
    view: async (query) => (await call("view", { query: JSON.stringify(query) })).json(),
    /** Asks for the next change, and gives the server's response once the handler has returned. */
    async wait(init) {
      const news = call("news", { after: revision() }, init).then((reply) => reply.json());
      const [response] = await once(handled, "request");
      return { news, response };
    },
  };
}
