// What Claude Code has used. Its answers give tokens, and only a result gives money, as a running total.
import { NOTHING, total, UNRECORDED, type Usage } from "../service/usage.ts";
import type { Shape } from "./events.ts";

export interface Counts {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

interface ModelTotals {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadInputTokens?: number;
  cacheCreationInputTokens?: number;
  costUSD?: number;
  /** "unknown" where it has made up a price for a model that it does not know. */
  costBasis?: string;
}

export interface Totals {
  usage?: Counts;
  total_cost_usd?: number;
  /** Unlike `usage`, it covers subagents. */
  modelUsage?: Record<string, ModelTotals | undefined>;
}

const numbers = (...names: string[]): Record<string, Shape> =>
  Object.fromEntries(names.map((name) => [name, "number"]));

export const COUNTS = numbers(
  "input_tokens",
  "output_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
);
export const TOTALS = {
  usage: COUNTS,
  ...numbers("total_cost_usd"),
  modelUsage: {
    "*": numbers(
      "inputTokens",
      "outputTokens",
      "cacheReadInputTokens",
      "cacheCreationInputTokens",
      "costUSD",
    ),
  },
};

/** Each method gives all that has been used so far. */
export class Meter {
  #concluded = NOTHING;
  /** Since the last result. One answer comes as several events, each with the answer's usage. */
  readonly #answers = new Map<string | undefined, Usage>();

  answered(id: string | undefined, counts: Counts = {}): Usage {
    this.#answers.set(id, usageOf(counts));
    return this.#soFar();
  }

  concluded({ usage = {}, total_cost_usd: usd, modelUsage = {} }: Totals): Usage {
    const models = Object.values(modelUsage).flatMap((model) => model ?? []);
    const views = [this.#soFar(), usageOf(usage), total(models.map(usageOfModel))];
    const { tokens, cached_tokens } = views.reduce((most, view) =>
      view.tokens >= most.tokens ? view : most,
    );
    const isGuessed = models.some(({ costBasis }) => costBasis === "unknown");
    const known = models.flatMap(({ costBasis, costUSD: usd }) =>
      costBasis === "unknown" ? [] : { tokens: 0, usd },
    );
    // A result that ends a crash can have totals of 0.
    const isMissing = usd === undefined || (usd === 0 && tokens > 0) || usd < (this.#concluded.usd ?? 0);
    let cost: Usage[] = [{ tokens: 0, usd }];
    if (isMissing) cost = [{ tokens: 0, usd: this.#concluded.usd }, UNRECORDED];
    else if (isGuessed) cost = [...known, UNRECORDED];
    this.#concluded = total([{ tokens, cached_tokens, usd: 0 }, ...cost]);
    this.#answers.clear();
    return this.#concluded;
  }

  #soFar(): Usage {
    return total([this.#concluded, ...this.#answers.values()]);
  }
}

function usageOf(counts: Counts): Usage {
  const { input_tokens = 0, output_tokens = 0, cache_creation_input_tokens: written = 0 } = counts;
  const cached_tokens = counts.cache_read_input_tokens ?? 0;
  return { tokens: input_tokens + output_tokens + written + cached_tokens, cached_tokens };
}

function usageOfModel(model: ModelTotals): Usage {
  return usageOf({
    input_tokens: model.inputTokens,
    output_tokens: model.outputTokens,
    cache_read_input_tokens: model.cacheReadInputTokens,
    cache_creation_input_tokens: model.cacheCreationInputTokens,
  });
}
