// The host passes a platform's error on as text, and has no code for "this bot cannot post here".
const REFUSALS = [
  // Telegram
  /chat not found|bot is not a member|bot was (kicked|blocked)|bot can't initiate|not enough rights/i,
  /have no rights to send|CHAT_WRITE_FORBIDDEN|401: Unauthorized/i,
  // Discord
  /Missing (Access|Permissions)|Unknown Channel/i,
  // Slack
  /\b(not_in_channel|channel_not_found|restricted_action|account_inactive|invalid_auth|token_revoked)\b/,
  // Feishu and Matrix
  /\b230002\b|bot.{0,20} (out of|not in|outside) the (chat|group)|not in room|M_FORBIDDEN/i,
  // The channels' own checks
  /token (is )?(missing|required)|not configured for account/i,
];

export function isRefusal(cause: string): boolean {
  return REFUSALS.some((refusal) => refusal.test(cause));
}

/** Telegram's, whose channel gives up after three tries. */
export function isRateLimit(cause: string): boolean {
  return /\b429: Too Many Requests/i.test(cause);
}
