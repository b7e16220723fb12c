// Runs a message as another agent's turn, by dispatching a copy of it as a channel would.
//
// A channel keeps a message in its queue until a turn adopts it, and meanwhile holds up the chat, drops the
// message for a command, and gives up after five minutes. A hook cannot adopt. So the hook lasts only until
// the copy is adopted, and the rest of the turn goes on by itself and posts its own replies.
// The host therefore logs "no queued reply payloads" for the original, which does no harm.
//
// The host's own ways to bind a conversation work on some channels only, and never for one message.
import { setTimeout as sleep } from "node:timers/promises";
import { dispatchChannelInboundTurn, readAgentRunTerminalOutcome } from "openclaw/plugin-sdk/channel-inbound";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { GetReplyOptions, ReplyPayload } from "openclaw/plugin-sdk/reply-runtime";
import { runDetachedWebhookWork } from "openclaw/plugin-sdk/webhook-request-guards";
import { tellIfLost } from "../../service/queued.ts";
import { outcomeOf } from "../../service/refusals.ts";
import { tell } from "../../service/service.ts";
import { hasLeft } from "../posts/channel-post.ts";
import { tellChat, tellChatLater } from "../posts/delivery.ts";
import { channelOf, isInteraction, isWebchat, type Inbound } from "../chat/inbound.ts";
import { acrossReloads } from "../gateway/reload.ts";
import { postReply, relay, relayLate, streamsBlocks, typingIndicator } from "./replies.ts";
import { rememberTarget } from "./stop.ts";
import { switchedContext, type Switch } from "../chat/switched-context.ts";
import { livePreview } from "./webchat.ts";

/** A busy host can fail to get its own locks. A channel would try again too. */
const RETRY_DELAYS_MS = [500, 2_000];

/**
 * Resolves when the hook may end. Rejects only if the agent has neither run nor replied, so that another may
 * still answer.
 */
export async function runSwitchedTurn(api: OpenClawPluginApi, request: Switch): Promise<void> {
  const { ctx } = request.event;
  // Webchat and interactions have no such queue, and can be answered only through the hook.
  const canLeave =
    !isWebchat(ctx) &&
    !isInteraction(ctx.To) &&
    (await api.runtime.channel.outbound.loadAdapter(channelOf(ctx))) !== undefined;
  const attempt = (): Promise<void> => new SwitchedTurn(api, request, canLeave).start();
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (isInterruption(error, request)) throw error;
      await sleep(delay);
    }
  }
  return attempt();
}

/** Whether the message was withdrawn or the gateway is shutting down, so that no agent could take it now. */
export function isInterruption(error: unknown, { hook }: Switch): boolean {
  return (
    hook.abortSignal?.aborted === true || (error instanceof Error && error.name === "GatewayDrainingError")
  );
}

class SwitchedTurn {
  readonly #api: OpenClawPluginApi;
  readonly #request: Switch;
  readonly #context: Inbound;
  readonly #canLeave: boolean;
  readonly #wasStopped: () => boolean;
  readonly #control = new AbortController();
  readonly #hookEnd = Promise.withResolvers<void>();
  #hasLeft = false;
  #hasRun = false;
  #hasAnswered = false;

  constructor(api: OpenClawPluginApi, request: Switch, canLeave: boolean) {
    this.#api = api;
    this.#request = request;
    this.#context = switchedContext(request.event.ctx, request.agent, request.session, request.command);
    this.#canLeave = canLeave;
    this.#wasStopped = rememberTarget(request);
  }

  async start(): Promise<void> {
    const { abortSignal, markIdle } = this.#request.hook;
    const abort = (): void => this.#control.abort(abortSignal?.reason);
    if (abortSignal?.aborted) return;
    abortSignal?.addEventListener("abort", abort);
    // Or the host would find its own agent's session busy without progress, and end the turn as stuck.
    if (!this.#canLeave) markIdle("troupe_switched");
    // The host refuses work that outlives its request, unless it is started this way.
    runDetachedWebhookWork(() => this.#run()).then(this.#hookEnd.resolve, this.#hookEnd.reject);
    await this.#hookEnd.promise.finally(() => abortSignal?.removeEventListener("abort", abort));
  }

  async #run(): Promise<void> {
    const { agent } = this.#request;
    try {
      if (readAgentRunTerminalOutcome(await this.#dispatch()) !== "failed") return;
    } catch (error) {
      if (!this.#hasLeft && !this.#hasRun && !this.#hasAnswered) throw error;
      this.#api.logger.warn(`The turn that was switched to ${agent} failed: ${formatErrorMessage(error)}`);
    }
    await this.#reportLoss(`${agent} failed to answer. Please try again.`);
  }

  async #dispatch(): Promise<unknown> {
    const { agent, session, event, hook } = this.#request;
    const context = this.#context;
    const result = await dispatchChannelInboundTurn({
      cfg: hook.cfg,
      channel: channelOf(context),
      accountId: context.AccountId,
      route: { agentId: agent, sessionKey: session },
      ctxPayload: context,
      toolsAllow: event.toolsAllow,
      replyPipeline: this.#canLeave ? { typing: await typingIndicator(hook.cfg, context) } : undefined,
      replyOptions: {
        abortSignal: this.#control.signal,
        images: event.images?.map((image) => ({ ...image, type: "image" })),
        ...(this.#canLeave ? this.#leavingOptions() : this.#stayingOptions()),
      },
      delivery: {
        deliverWithProviderMessageSending: (payload, { kind }) => this.#deliver(payload, kind),
        onError: (error) =>
          this.#api.logger.warn(`A reply of ${agent} was not sent: ${formatErrorMessage(error)}`),
      },
    });
    return result.dispatched ? result.dispatchResult : undefined;
  }

  #leavingOptions(): GetReplyOptions {
    const blocks = streamsBlocks(this.#request.hook.cfg, this.#context);
    const { agent, origin } = this.#request;
    const askAgain = `${agent} did not get to a message. Please send it again.`;
    let endWait: ((isLost: boolean) => void) | undefined;
    const leave = (): void => {
      this.#hasLeft = true;
      this.#hookEnd.resolve();
    };
    return {
      disableBlockStreaming: blocks === undefined ? undefined : !blocks,
      turnAdoptionLifecycle: {
        admission: "exclusive",
        abortSignal: this.#control.signal,
        // From here on the host resumes the turn after a crash.
        onAdopted: () => {
          endWait?.(false);
          leave();
        },
        // The agent is busy, and the host has queued the message for it.
        onDeferred: () => {
          if (this.#isAwaited()) endWait ??= tellIfLost(tell, origin, askAgain);
          leave();
        },
        onAbandoned: () => (endWait ? endWait(this.#isAwaited()) : void this.#reportLoss(askAgain)),
        onSettled: () => endWait?.(false),
      },
    };
  }

  #stayingOptions(): GetReplyOptions {
    const { event } = this.#request;
    return {
      sourceReplyDeliveryMode: event.sourceReplyDeliveryMode,
      onAgentRunStart: () => void (this.#hasRun = true),
      onPartialReply: isWebchat(event.ctx) ? livePreview(event) : undefined,
    };
  }

  async #deliver(payload: ReplyPayload, kind: "tool" | "block" | "final"): Promise<void> {
    const { cfg, dispatcher } = this.#request.hook;
    if (kind !== "tool") this.#hasAnswered = true;
    if (!this.#hasLeft) return void relay(dispatcher, payload, kind);
    // A post to IRC comes over a second connection, under another nick, and its hook can still send.
    if (channelOf(this.#context) === "irc" && (await relayLate(dispatcher, payload))) return;
    await acrossReloads(this.#api, () => postReply(cfg, this.#context, payload)).catch((error: unknown) => {
      // The host itself tries again only what never reached the platform.
      const isTurnedAway = hasLeft(error) && outcomeOf(formatErrorMessage(error), true) === "failed";
      if (isTurnedAway && kind !== "tool" && payload.text) tellChatLater(this.#request.origin, payload.text);
      throw error;
    });
  }

  async #reportLoss(text: string): Promise<void> {
    if (this.#isAwaited()) await tellChat(this.#api, this.#request.origin, text);
  }

  /** The host reports most failures itself, and nobody waits for an answer to what was only overheard. */
  #isAwaited(): boolean {
    const isOver = this.#hasAnswered || this.#control.signal.aborted || this.#wasStopped();
    return !isOver && this.#context.InboundEventKind !== "room_event";
  }
}
