// Talking to the bots, on Telegram or IRC.

/** A Telegram post's text as the user sees it. */
export function shown({ text }) {
  const entities = { lt: "<", gt: ">", quot: '"', amp: "&" };
  return text.replace(/<[^>]*>/g, "").replace(/&(lt|gt|quot|amp);/g, (_, name) => entities[name]);
}

export function chatIn(channel, textOf = ({ text }) => text) {
  /** The first post that matches, past or future. */
  async function posted(pattern, since = 0) {
    const matches = Object.assign((post) => pattern.test(textOf(post)), { toString: () => String(pattern) });
    const post = await channel.waitFor(matches, { since });
    return { ...post, text: textOf(post) };
  }

  /** Says something, and gives the text of the first later post that matches. */
  async function say(text, pattern, origin) {
    const since = channel.log.length;
    channel.say(text, origin);
    return (await posted(pattern, since)).text;
  }

  return { posted, say };
}
