// All that needs the host's messaging, which is thousands of modules. Load it through `on-demand.ts`.
export { replyAsWritten } from "../posts/as-written.ts";
export { addressing, isCalledOn } from "../chat/addressing.ts";
export { dispatch } from "./dispatch.ts";
export { deliver } from "../posts/posts.ts";
export { isOwnersCommand } from "../chat/standing.ts";
export { passOnMentionedStop, passOnStop } from "../switching/stop.ts";
export { commandReply } from "../posts/command-reply.ts";
export { hearCardPress } from "../presses/feishu.ts";
export { hearPress } from "../presses/press.ts";
export { hearReply } from "../presses/reply.ts";
