// Seeded arbitrary input. PROPTEST_CASES and PROPTEST_RNG_SEED work as they do for the Rust tests.
const PIECES = [
  ...["", " ", "\n", "\r", "\0", '"', "\\", "/", "..", "%", "%zz", "&", "=", "{", "}", "[", ",", ":", "-"],
  ...["0", "-1", "1e999", "9".repeat(400), "d", "w", "null", "__proto__", "constructor", "toString"],
  ...["ß", "İ", "😀", "\ud83d", "\udc00", "\u202e", "\ufeff", "\x1b[31m", "r0001", "t0001", "working"],
];
const SCALARS = [null, true, false, 0, -1, 0.5, 7, 2 ** 53, 1e308, -1e308];

export const cases = (least) => Math.max(least, Number(process.env.PROPTEST_CASES ?? 0));

export function arbitrary() {
  let state = Number(process.env.PROPTEST_RNG_SEED ?? 1) >>> 0;
  const below = (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (items) => items[below(items.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, make);
  const text = () => some(3, () => pick(PIECES)).join("");
  const value = () =>
    pick([
      text,
      text,
      () => pick(SCALARS),
      () => pick(SCALARS),
      () => some(2, value),
      () => Object.fromEntries(some(2, () => [text(), value()])),
    ])();

  /** The sample, with about one value in `odds` replaced. */
  function damaged(sample, odds = 8) {
    if (below(odds) === 0) return value();
    if (Array.isArray(sample)) return sample.map((item) => damaged(item, odds));
    if (typeof sample !== "object" || !sample) return sample;
    return Object.fromEntries(Object.entries(sample).map(([key, item]) => [key, damaged(item, odds)]));
  }

  /** The sample as a line of JSON, damaged, and now and then cut short. */
  function line(sample) {
    const json = JSON.stringify(damaged(sample));
    return `${below(8) === 0 ? json.slice(0, below(json.length)) + text() : json}\n`;
  }

  return { below, pick, some, text, value, damaged, line };
}
