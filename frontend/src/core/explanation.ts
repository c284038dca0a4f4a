/** A metric's template, filled in with the counts of one matrix. */

import type {
  Average,
  Cell,
  Expression,
  MetricDefinition,
  MetricTemplate,
  SentenceField,
  StepTemplate,
} from "../protocol.ts";
import { formatRegionTerms } from "./cell_regions.ts";
import {
  type CellCoefficients,
  type CellPattern,
  computeCellCoefficients,
  findExcludedCells,
  getExactPattern,
} from "./coefficients.ts";
import type { Counts } from "./counts.ts";
import { evaluate, unwrapMetric } from "./evaluate.ts";
import { formatCount, formatValue } from "./format.ts";
import {
  findUndefinedReason,
  formatAverageNote,
  formatBackgroundNote,
} from "./undefined_reasons.ts";

export interface MetricQuery {
  metric: MetricDefinition;
  positiveIndex: number;
  average: Average | null;
}

export class Explanation {
  readonly metric: MetricDefinition;
  readonly positiveIndex: number;
  /** Null if the metric has no averages. */
  readonly average: Average | null;
  readonly counts: Counts;
  readonly names: string[];
  readonly template: MetricTemplate;
  readonly finalStep: StepTemplate;
  readonly value: number;

  constructor({ metric, positiveIndex, average }: MetricQuery, counts: Counts, names: string[]) {
    this.metric = metric;
    this.positiveIndex = positiveIndex;
    this.average = average && average in metric.templates ? average : null;
    this.counts = counts;
    this.names = names;
    this.template = metric.templates[this.average ?? "none"];
    this.finalStep = this.template.steps[this.template.steps.length - 1];
    this.value = evaluate(this.template.expression, counts, positiveIndex);
  }

  get valueText(): string {
    const { is_count } = this.template.slots[this.finalStep.slot];
    return (is_count ? formatCount : formatValue)(this.value);
  }

  get reason(): string | null {
    const { template, counts, positiveIndex, names } = this;
    return findUndefinedReason(template.expression, counts, positiveIndex, names);
  }

  get note(): string {
    const { template, metric, counts, names } = this;
    const averageNote = formatAverageNote(template.expression, metric.bounds, counts, names);
    return `${formatBackgroundNote(template.expression, names)} ${averageNote}`.trim();
  }

  /** Whether the background removes a cell from the calculation, or null if it removes none. */
  get isExcluded(): ((cell: Cell) => boolean) | null {
    return findExcludedCells(this.template.expression, this.counts);
  }

  /** Names the class of a per-class value, or is empty. */
  get scope(): string {
    if (!this.metric.is_per_class || this.average) return "";
    const name = `“${this.names[this.positiveIndex]}”`;
    return this.metric.is_cost ? `with ${name} as positive` : `of ${name}`;
  }

  /** The class to which the coefficients are relative. */
  get highlightClass(): number {
    return this.template.uses_largest_class ? this.counts.largestClass : this.positiveIndex;
  }

  getExpression(slot: number): Expression {
    return this.template.slots[slot].expression;
  }

  formatSlot(slot: number, classIndex = this.positiveIndex): string {
    const format = this.template.slots[slot].is_count ? formatCount : formatValue;
    return format(evaluate(this.getExpression(slot), this.counts, classIndex));
  }

  /** Return each coefficient of a cell region times its count, or null for any other slot. */
  formatTerms(slot: number): string | null {
    const node = unwrapMetric(this.getExpression(slot));
    return node.type === "cells" ? formatRegionTerms(node, this.counts) : null;
  }

  formatField({ name, slot = 0, one, many }: SentenceField): string {
    const { names, positiveIndex } = this;
    if (name === "label") return names[positiveIndex];
    if (name) return names.length === 2 ? names[1 - positiveIndex] : `not ${names[positiveIndex]}`;
    const text = this.formatSlot(slot);
    return (text === "1" ? one : many) ?? text;
  }

  getCoefficients(slot = this.finalStep.slot): CellCoefficients {
    return computeCellCoefficients(this.getExpression(slot), this.counts);
  }

  /** Return the cells of a formula term. */
  getTermCells(slot: number): CellPattern | null {
    const node = unwrapMetric(this.getExpression(slot));
    if (node.type === "region") return node.coefficients;
    return getExactPattern(node, this.counts);
  }
}
