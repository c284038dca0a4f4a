/** The values that panels derive from the shared payloads, and the actions that several use. */

import { computed } from "@preact/signals";
import { Counts, replaceCell } from "../core/counts.ts";
import { Explanation } from "../core/explanation.ts";
import { HeatmapAxes } from "../core/heatmap_data.ts";
import {
  type Cell,
  type CellArrays,
  MAX_GRID_SIZE,
  type MetricDefinition,
  type Role,
} from "../protocol.ts";
import type { Store } from "./store.ts";

export const ROLE_NAMES: Record<Role, string> = {
  tp: "true positive",
  fn: "false negative",
  fp: "false positive",
  tn: "true negative",
};
/** Above this class count, a matrix has search and zoom controls. */
const MAX_SMALL_CLASS_COUNT = 20;
const MAX_CONFUSION_COUNT = 50;
const MAX_COUNT = 1e12;

export class MatrixModel {
  readonly store: Store;
  #counts = computed(() => this.createCounts(this.store.state.counts.cells));
  #correctedCells = computed(() => this.store.messages.value.review?.corrected_cells);
  #correctedCounts = computed(() => {
    const cells = this.#correctedCells.value;
    return cells && this.store.isConfirmed("counts", "cells") ? this.createCounts(cells) : null;
  });
  #metrics = computed(() => {
    const { catalog, custom } = this.store.state.metrics;
    return [...catalog, ...custom];
  });
  #explanation = computed(() => {
    const { metric_key } = this.store.state.settings;
    return this.explain(this.metrics.find(({ key }) => key === metric_key) ?? this.metrics[0]);
  });
  #axes = computed(() => new HeatmapAxes(this.store.state.heatmap, this.names.length));
  #topConfusions = computed(() => this.counts.findTopConfusions(MAX_CONFUSION_COUNT));

  constructor(store: Store) {
    this.store = store;
  }

  get names(): string[] {
    return this.store.state.classes.names;
  }

  get counts(): Counts {
    return this.#counts.value;
  }

  /** The counts after the review's decisions, or null if there are none. */
  get correctedCounts(): Counts | null {
    return this.#correctedCounts.value;
  }

  get metrics(): MetricDefinition[] {
    return this.#metrics.value;
  }

  /** Of the selected metric. */
  get explanation(): Explanation {
    return this.#explanation.value;
  }

  get axes(): HeatmapAxes {
    return this.#axes.value;
  }

  get topConfusions(): Cell[] {
    return this.#topConfusions.value;
  }

  get positiveIndex(): number {
    return this.store.state.settings.positive_index;
  }

  get selectedCells(): Cell[] {
    return this.store.state.settings.selected_cells;
  }

  get hasManyClasses(): boolean {
    return this.names.length > MAX_SMALL_CLASS_COUNT;
  }

  get isEditable(): boolean {
    return this.store.panelNames.includes("editing") && this.store.state.editing.is_enabled;
  }

  /** Whether Python's last payloads are for the selected metric, class and average. */
  get isQueryConfirmed(): boolean {
    const { store } = this;
    return (
      store.isConfirmed("settings", "metric_key", "positive_index", "average") &&
      store.isConfirmed("metrics", "custom")
    );
  }

  createCounts(cells: CellArrays): Counts {
    const { ordinal_values, superclass_indices } = this.store.state.classes;
    return new Counts(cells, this.names.length, ordinal_values, superclass_indices);
  }

  explain(
    metric: MetricDefinition,
    counts = this.counts,
    average = this.store.state.settings.average,
  ): Explanation {
    const { positiveIndex } = this;
    return new Explanation({ metric, positiveIndex, average }, counts, this.names);
  }

  /** Return the user's own name for a role, or else the standard one. */
  getRoleName(role: Role): string {
    return this.store.state.classes.cell_names[role] ?? ROLE_NAMES[role];
  }

  selectCells(cells: Cell[]): void {
    this.store.dispatch({ type: "set_selection", cells }, { settings: { selected_cells: cells } });
  }

  setPositiveClass(classIndex: number): void {
    this.store.dispatch(
      { type: "set_positive_class", class_index: classIndex },
      { settings: { positive_index: classIndex, average: null } },
    );
  }

  setZoom(center: Cell | null): void {
    if (this.store.isStandalone) return;
    this.store.dispatch(
      { type: "set_zoom", center },
      { viewport: { zoom: center, pooled: false } },
    );
  }

  /** Zoom to a cell, unless the heatmap already has a grid cell for it. */
  revealCell(cell: Cell): void {
    const { size, classes } = this.axes;
    const isVisible = classes.every((axisClasses, axis) => axisClasses.includes(cell[axis]));
    if (size > MAX_GRID_SIZE || !isVisible) this.setZoom(cell);
  }

  editCount(cell: Cell, count: number): void {
    const { store, counts } = this;
    if (!(count >= 0 && count <= MAX_COUNT)) {
      const actual = Number.isNaN(count) ? "" : `; got ${count}`;
      store.showError(`A count must be a number from 0 to a trillion${actual}.`);
    } else if (count !== counts.getCount(cell)) {
      const edits = [...store.state.editing.edits, { cell, previous_count: counts.getCount(cell) }];
      store.dispatch(
        { type: "edit_count", cell, count },
        { counts: { cells: replaceCell(counts.cells, cell, count) }, editing: { edits } },
      );
    }
  }
}
