import { findNearestThreshold, getCellsAt } from "../core/thresholds.ts";
import type { ThresholdCounts } from "../protocol.ts";
import type { MatrixModel } from "./matrix_model.ts";

/** Set the threshold. Until Python answers, the counts are those at the nearest known one. */
export function setThreshold(
  { store, positiveIndex }: MatrixModel,
  text: string,
  knownCounts: ThresholdCounts = store.state.scores.round_counts,
): void {
  const index = findNearestThreshold(knownCounts, +text);
  store.dispatch(
    { type: "set_threshold", value: text },
    {
      threshold: { value: text, counted_value: knownCounts.thresholds[index] },
      counts: { cells: getCellsAt(knownCounts, index, positiveIndex) },
    },
  );
}
