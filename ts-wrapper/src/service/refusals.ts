// Why a post failed. The host passes a platform's error on as text, and has no codes for them.
import type { PostOutcome } from "../native/generated.ts";

/** This bot cannot post here. */
const REFUSALS = [
  // Telegram
  /chat not found|bot is not a member|bot was (kicked|blocked)|bot can't initiate|not enough rights/i,
  /have no rights to send|CHAT_WRITE_FORBIDDEN|401: Unauthorized/i,
  // Discord
  /Missing (Access|Permissions)|Unknown Channel/i,
  // Slack
  /\b(not_in_channel|channel_not_found|restricted_action|account_inactive|invalid_auth|token_revoked)\b/,
  // Feishu and Matrix
  /\b2300(?:02|13|35)\b|bot.{0,20} (out of|not in|outside) the (chat|group)|not in room|M_FORBIDDEN/i,
  // The channels' own checks
  /token (is )?(missing|required)|not configured for account/i,
];

/** The platform turned the post away, and may take it later. */
const PASSING = [
  // An HTTP status, as Telegram, Discord, Slack, Feishu and Matrix write it
  /(?:\(|\[|\b(?:HTTP|status|statusCode|status code|http_status)\W{1,3})(?:429|5\d\d)\b|\b(?:429|5\d\d): [A-Z]/,
  /Too Many Requests|rate.?limit|M_LIMIT_EXCEEDED|\b(?:230020|11232|99991400)\b/i,
  /Internal Server Error|Bad Gateway|Service Unavailable|\b(?:internal_error|service_unavailable)\b/i,
];

/** The connection failed, whether or not the request got through, or the host was busy. */
const UNREACHED =
  /\bE(?:CONN\w+|NOTFOUND|AI_AGAIN|TIMEDOUT|PIPE|HOSTUNREACH|NETUNREACH)\b|UND_ERR_|fetch failed|socket hang up|network request|timed? ?out|operation was aborted|draining|owns state-lifecycle|database is locked/i;

/** This file, or this message, will never be taken. */
const FINAL = [
  // The host's checks of a file
  /exceeds .{0,40}limit|too (large|big)|(host-local|hostReadCapability).*(allow|require|permit)|not under an allowed|file not found/i,
  // A message that is gone, or is not to be edited
  /message to edit not found|message can't be edited|Unknown Message|message_not_found|cant_update_message|edit_window_closed/i,
  /400: Bad Request|Invalid Form Body|missing_scope|(is|are) disabled/i,
];
/** How often a file or an edit is tried again after an error that says neither. */
const DOUBTFUL_TRIES = 2;

/** The platform, or the host, would take the post without its buttons. */
const BUTTONS =
  /BUTTON_\w+_INVALID|reply markup|invalid_blocks|components are not supported|Invalid Form Body|\b230099\b/i;

type Failure = Exclude<PostOutcome, "sent">;

export class Undelivered extends Error {
  readonly outcome: Failure;
  readonly partsSent: number;
  /** The ids of the messages that did arrive. */
  readonly messages: string[];

  constructor(cause: string, outcome: Failure, partsSent = 0, messages: string[] = []) {
    super(cause);
    this.outcome = outcome;
    this.partsSent = partsSent;
    this.messages = messages;
  }
}

/** A post that has left, and met neither kind of answer, was bad or may have arrived. So it is not repeated. */
export function outcomeOf(cause: string, hasLeft: boolean): Failure {
  if (REFUSALS.some((refusal) => refusal.test(cause))) return "refused";
  return !hasLeft || PASSING.some((passing) => passing.test(cause)) ? "failed" : "abandoned";
}

/** For a file or an edit. Unlike a text, each has something to take its place, so neither waits a day in vain. */
export function isWorthRetrying(cause: string, failures = 0): boolean {
  if ([...FINAL, ...REFUSALS].some((final) => final.test(cause))) return false;
  return [...PASSING, UNREACHED].some((passing) => passing.test(cause)) || failures < DOUBTFUL_TRIES;
}

export function isAboutButtons(cause: string): boolean {
  return BUTTONS.test(cause);
}
