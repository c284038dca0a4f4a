import { getCellsAt } from "../core/thresholds.ts";
import type { CellArrays } from "../protocol.ts";
import { useView } from "../state/view.ts";

/**
 * Return each listed group's cells at a threshold that Python has not confirmed, where they are
 * known, or `undefined` if the threshold is confirmed.
 */
export function usePendingGroupCells(): (CellArrays | undefined)[] | undefined {
  const { model, store, state } = useView();
  if (store.isConfirmed("threshold", "counted_value")) return undefined;
  const threshold = +state.threshold.counted_value;
  return state.groups.rows.map(({ group_index }) => {
    const entries = store.messages.value.group_scores;
    const counts = entries?.find((entry) => entry.group_index === group_index)?.counts;
    const index = counts?.thresholds.findIndex((text) => +text === threshold) ?? -1;
    return counts && index >= 0 ? getCellsAt(counts, index, model.positiveIndex) : undefined;
  });
}
