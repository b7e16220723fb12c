// All that needs the host's messaging, which is thousands of modules. Load it through `on-demand.ts`.
export { replyAsWritten } from "./as-written.ts";
export { deliverNotice } from "./delivery.ts";
export { dispatch } from "./dispatch.ts";
export { sendPost } from "./posts.ts";
export { isOwnersCommand } from "./standing.ts";
export { passOnStop } from "./stop.ts";
