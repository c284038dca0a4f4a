/** The colors and labels that `plot/heatmap.py` gives the cells, from matplotlib's own tables. */

import {
  DIFFERENCE_COLORS,
  GLYPHS,
  GRID_COLORS,
  GRID_FIRST_DARK_LEVEL,
  MIN_FONT_SIZE,
  OVERVIEW_COLORS,
  POINTS_PER_PIXEL,
} from "../matplotlib.ts";
import { type HeatmapGeometry, MAX_ALWAYS_LABELED_SIZE, MAX_GRID_SIZE } from "../protocol.ts";
import { formatCount, formatPercent, formatSigned } from "./format.ts";
import type { HeatmapData } from "./heatmap_data.ts";
import { clamp, sum } from "./numeric.ts";

export type Glyphs = Record<string, { advance: number; path: string }>;

/** The maximum width of a value label, as a proportion of its cell. */
export const MAX_VALUE_WIDTH = 0.92;
const MAX_SIZE_WITH_ZERO_LABELS = 5;

export interface HeatmapStyle {
  /** By row-major index. An unlabeled cell has an empty text. */
  labels: string[];
  /** In cells. */
  fontSize: number;
  getColor: (index: number) => string;
  /** Whether the cell has white text. */
  isDark: (index: number) => boolean;
}

/** Return the width in em. */
export function measureText(text: string, glyphs: Glyphs = GLYPHS): number {
  return sum([...text].map((character) => glyphs[character].advance));
}

export function formatHeatmapCount({ isDifference }: HeatmapData, count: number): string {
  return isDifference ? formatSigned(count, formatCount) : formatCount(count);
}

function formatLabel(data: HeatmapData, index: number): string {
  const value = data.values[index];
  const isHidden = data.hideDiagonal && data.diagonalMask[index] && !data.counts[index];
  if (isHidden || (value === 0 && data.size > MAX_SIZE_WITH_ZERO_LABELS)) return "";
  if (!data.normalize) return formatHeatmapCount(data, value);
  if (!data.isDifference) return formatPercent(value);
  return formatSigned(value, formatPercent).replace("%", "");
}

function fitLabels(data: HeatmapData, geometry: HeatmapGeometry): [string[], number] | null {
  const minSize = MIN_FONT_SIZE / POINTS_PER_PIXEL / geometry.cell_size;
  const isAutomatic = !data.isDifference || data.size > MAX_ALWAYS_LABELED_SIZE;
  if (data.isBinned || (isAutomatic && minSize > 2 / 3)) return null;
  const labels = Array.from(data.values, (_, index) => formatLabel(data, index));
  const widths = [0.1, 0.1, ...labels.map((label) => measureText(label))];
  const [maxWidth, secondWidth] = widths.sort((a, b) => b - a);
  const typicalWidth = data.size > 5 ? Math.max(secondWidth, maxWidth * 0.55) : maxWidth;
  const preferredSize = Math.max(0.22, (geometry.tick_font_size * 0.95) / geometry.cell_size);
  let fontSize = Math.min(0.66 / typicalWidth, 0.5, preferredSize);
  if (Math.min(fontSize, MAX_VALUE_WIDTH / maxWidth) < minSize) {
    fontSize = Math.min(MAX_VALUE_WIDTH / maxWidth, 0.62, minSize * 1.05);
  }
  return isAutomatic && fontSize < minSize ? null : [labels, fontSize];
}

/** Return a power scale from 0 to 1 on which the largest error and smallest value are visible. */
function createScale(data: HeatmapData, hasLabels: boolean): (index: number) => number {
  let [maxValue, maxError, minValue] = [0, 0, Infinity];
  data.values.forEach((value, index) => {
    if (!value) return;
    maxValue = Math.max(maxValue, Math.abs(value));
    minValue = Math.min(minValue, value);
    if (!data.diagonalMask[index]) maxError = Math.max(maxError, value);
  });
  const getRatio = (index: number) => data.values[index] / maxValue || 0;
  if (data.isDifference) {
    return (index) => {
      const gain = data.diagonalMask[index] ? getRatio(index) : -getRatio(index);
      return (1 + Math.sign(gain) * Math.abs(gain) ** 0.4) / 2;
    };
  }
  const getMaxGamma = (ratio: number, minLevel: number) =>
    ratio > 0 && ratio < 0.5 ? Math.log(minLevel) / Math.log(ratio) : 1;
  const gamma = Math.min(
    getMaxGamma(maxError / maxValue, 0.24),
    getMaxGamma(minValue / maxValue, hasLabels ? 0.05 : 0.27),
  );
  return (index) => getRatio(index) ** clamp(gamma, 0.08, 1);
}

export function computeHeatmapStyle(data: HeatmapData, geometry: HeatmapGeometry): HeatmapStyle {
  const fitted = fitLabels(data, geometry);
  const scale = createScale(data, fitted !== null);
  const getLevel = (index: number) => Math.min(Math.floor(scale(index) * 256), 255);
  const slateColors = data.size > MAX_GRID_SIZE ? OVERVIEW_COLORS : GRID_COLORS;
  const colors = data.isDifference ? DIFFERENCE_COLORS : slateColors;
  const [labels, fontSize] = fitted ?? [[], 0];
  return {
    labels,
    fontSize,
    getColor(index) {
      const offset = 6 * getLevel(index);
      return `#${colors.slice(offset, offset + 6)}`;
    },
    isDark: (index) => !data.isDifference && getLevel(index) >= GRID_FIRST_DARK_LEVEL,
  };
}
