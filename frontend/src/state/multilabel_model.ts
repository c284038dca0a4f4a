/** The values that the multilabel panels derive from the payloads, and their actions. */

import { Explanation } from "../core/explanation.ts";
import { formatCount, formatValue } from "../core/format.ts";
import {
  computeExactMatches,
  computeMean,
  type Mean,
  POSITIVE_INDEX,
  poolRegions,
} from "../core/label_averages.ts";
import { createRange } from "../core/numeric.ts";
import type { Cell, LabelViewPayload, MetricDefinition, MultilabelTab } from "../protocol.ts";
import type { Store } from "./store.ts";
import { useView } from "./view.ts";

export type LabelAverage = LabelViewPayload["average"];

const HAMMING_LOSS_KEY = "hamming_loss";

/** A metric's value: on one 2 × 2 matrix (`explanation`), or as a mean over rows (`mean`). */
export interface LabelResult {
  /** Null for one label. Subset accuracy is a mean over samples. */
  average: LabelAverage | null;
  /** Whether the metric has only this average. */
  isAverageImplied: boolean;
  explanation?: Explanation;
  mean?: Mean;
  value: number;
  valueText: string;
}

export class MultilabelModel {
  readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  /** Whether Python's last payloads are for the selected metric, label and average. */
  get isQueryConfirmed(): boolean {
    return (
      this.store.isConfirmed("settings", "metric_key") &&
      this.store.isConfirmed("label_view", "label_index", "average", "zero_division")
    );
  }

  get averagedIndices(): number[] {
    const { names, background_indices } = this.store.state.labels;
    return createRange(names.length).filter((index) => !background_indices.includes(index));
  }

  /** Evaluate `metric` for the open label or the selected average, or else for `average`. */
  evaluate(metric: MetricDefinition, average?: LabelAverage): LabelResult {
    const { labels, label_view: view } = this.store.state;
    const labelIndex = average ? null : view.label_index;
    const isHammingLoss = metric.key === HAMMING_LOSS_KEY;
    const applyFill = (value: number) =>
      Number.isNaN(value) ? (view.zero_division ?? value) : value;
    const describeMean = (mean: Mean, average: LabelAverage): LabelResult => {
      const value = applyFill(mean.numerator / mean.denominator);
      const isAverageImplied = !metric.is_per_class;
      return { average, isAverageImplied, mean, value, valueText: formatValue(value) };
    };
    const { sample_regions: sampleRegions, sample_weights: multiplicities } = labels;
    if (!metric.is_per_class) {
      return describeMean(computeExactMatches(sampleRegions, multiplicities), "samples");
    }
    average = isHammingLoss ? "micro" : (average ?? view.average);
    if (labelIndex !== null || average === "micro") {
      const explanation = new Explanation(
        { metric, positiveIndex: POSITIVE_INDEX, average: null },
        poolRegions(labels.regions, labelIndex === null ? this.averagedIndices : [labelIndex]),
        this.getClassNames(labelIndex),
      );
      const value = applyFill(explanation.value);
      return {
        average: labelIndex === null ? "micro" : null,
        isAverageImplied: isHammingLoss,
        explanation,
        value,
        valueText: (metric.is_cost ? formatCount : formatValue)(value),
      };
    }
    const [{ expression }, fill] = [metric.templates.none, view.zero_division];
    const isWeighted = average === "weighted";
    const sampleRows = createRange(multiplicities.length);
    return describeMean(
      average === "samples"
        ? computeMean(expression, sampleRegions, sampleRows, { fill, multiplicities })
        : computeMean(expression, labels.regions, this.averagedIndices, { fill, isWeighted }),
      average,
    );
  }

  getClassNames(labelIndex: number | null): string[] {
    const name = labelIndex === null ? "positive" : this.store.state.labels.names[labelIndex];
    return [`not ${name}`, name];
  }

  openLabel(labelIndex: number, cells: Cell[]): void {
    this.store.dispatch(
      { type: "open_label", label_index: labelIndex, cells },
      {
        label_view: { label_index: labelIndex, selected_counts: null },
        classes: { names: this.getClassNames(labelIndex) },
        counts: { cells: poolRegions(this.store.state.labels.regions, [labelIndex]).cells },
        settings: { selected_cells: cells },
      },
    );
  }

  /** The other tab has another heatmap, so it appears when Python has drawn that. */
  openTab(showing: MultilabelTab, cells: Cell[] = []): void {
    if (!this.store.isStandalone) this.store.dispatch({ type: "open_tab", showing, cells });
  }

  setAverage(average: LabelAverage): void {
    const isLabelOpen = this.store.state.label_view.label_index !== null;
    this.store.dispatch(
      { type: "set_label_average", average },
      {
        label_view: { average, label_index: null },
        ...(isLabelOpen && { settings: { selected_cells: [] } }),
      },
    );
  }

  selectCounts(counts: number[] | null): void {
    this.store.dispatch(
      { type: "set_selected_counts", counts },
      {
        label_view: { selected_counts: counts, ...(counts && { label_index: null }) },
        settings: { selected_cells: [] },
      },
    );
  }
}

export function useMultilabel(): MultilabelModel {
  return new MultilabelModel(useView().store);
}
