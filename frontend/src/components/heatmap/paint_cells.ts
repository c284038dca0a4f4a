/** Repaint the cells and totals over matplotlib's image, with its geometry, colors and glyphs. */

import type { HeatmapData } from "../../core/heatmap_data.ts";
import {
  formatHeatmapCount,
  type Glyphs,
  type HeatmapStyle,
  MAX_VALUE_WIDTH,
  measureText,
} from "../../core/heatmap_style.ts";
import { clamp } from "../../core/numeric.ts";
import {
  BOLD_GLYPHS,
  GLYPHS,
  MAX_TOTAL_WIDTH,
  POINTS_PER_PIXEL,
  TOTAL_COLOR,
} from "../../matplotlib.ts";
import type { HeatmapGeometry } from "../../protocol.ts";

export const PIXEL_RATIO = 2;
const GLYPH_UNITS_PER_EM = 1000;
const glyphPaths = new Map<string, Path2D>();

interface TextOptions {
  /** If set, the text is centered and scaled down to this width. Otherwise it starts at x. */
  maxWidth?: number;
  isRotated?: boolean;
  glyphs?: Glyphs;
}

export function paintCells(
  context: CanvasRenderingContext2D,
  data: HeatmapData,
  style: HeatmapStyle,
  geometry: HeatmapGeometry,
): void {
  const { size } = data;
  const cellSize = geometry.cell_size * PIXEL_RATIO;
  const getX = (column: number) => geometry.left_margin * PIXEL_RATIO + column * cellSize;
  const getY = (row: number) => geometry.top_margin * PIXEL_RATIO + row * cellSize;

  /** Positions and sizes are in cells. */
  function paintText(text: string, x: number, y: number, fontSize: number, options: TextOptions) {
    const { maxWidth, isRotated } = options;
    const glyphs: Glyphs = options.glyphs ?? GLYPHS;
    const width = measureText(text, glyphs);
    const em = Math.min(fontSize, (maxWidth ?? Infinity) / width) * cellSize;
    context.translate(getX(x) - (maxWidth ? (width * em) / 2 : 0), getY(y));
    if (isRotated) context.rotate(Math.PI / 2);
    context.scale(em / GLYPH_UNITS_PER_EM, -em / GLYPH_UNITS_PER_EM);
    for (const character of text) {
      const { path, advance } = glyphs[character];
      if (!glyphPaths.has(path)) glyphPaths.set(path, new Path2D(path));
      context.fill(glyphPaths.get(path) as Path2D);
      context.translate(advance * GLYPH_UNITS_PER_EM, 0);
    }
    context.resetTransform();
  }

  function fillCells(row: number, column: number, rowSpan: number, columnSpan: number) {
    const [left, top] = [Math.round(getX(column)), Math.round(getY(row))];
    const [right, bottom] = [getX(column + columnSpan), getY(row + rowSpan)].map(Math.round);
    context.fillRect(left, top, right - left, bottom - top);
  }

  const { width, height } = context.canvas;
  context.clearRect(0, 0, width, height);
  context.fillStyle = "#fff";
  context.fillRect(Math.round(getX(0)), Math.round(getY(0)), width, height);
  context.fillStyle = style.getColor(data.values.findIndex((value) => !value));
  fillCells(0, 0, size, size);
  data.values.forEach((value, index) => {
    if (!value) return;
    context.fillStyle = style.getColor(index);
    fillCells(Math.floor(index / size), index % size, 1, 1);
  });

  const cellPoints = geometry.cell_size * POINTS_PER_PIXEL;
  const borderWidth = (clamp(cellPoints / 35, 0.5, 2) / POINTS_PER_PIXEL) * PIXEL_RATIO;
  context.fillStyle = "#fff";
  for (let edge = 1; cellPoints > 7 && edge < size; edge++) {
    context.fillRect(getX(edge) - borderWidth / 2, getY(0), borderWidth, size * cellSize);
    context.fillRect(getX(0), getY(edge) - borderWidth / 2, size * cellSize, borderWidth);
  }

  // A two-class cell has a caption under its value.
  const labelOffset = size === 2 ? 0.43 : 0.5;
  style.labels.forEach((label, index) => {
    if (!label) return;
    context.fillStyle = style.isDark(index) ? "#fff" : "#000";
    const [x, y] = [(index % size) + 0.5, Math.floor(index / size) + labelOffset];
    paintText(label, x, y, style.fontSize, { maxWidth: MAX_VALUE_WIDTH });
  });

  if (geometry.total_font_size === null) return;
  const fontSize = geometry.total_font_size / geometry.cell_size;
  const [x, y] = [size + 0.8 * fontSize, size + 1.3 * fontSize];
  const isRotated = geometry.are_totals_rotated;
  context.fillStyle = TOTAL_COLOR;
  for (let bin = 0; bin < size; bin++) {
    paintText(formatHeatmapCount(data, data.rowTotals[bin]), x, bin + 0.5, fontSize, {});
    const text = formatHeatmapCount(data, data.columnTotals[bin]);
    if (isRotated) paintText(text, bin + 0.5, y - fontSize / 2, fontSize, { isRotated });
    else paintText(text, bin + 0.5, y, fontSize, { maxWidth: MAX_TOTAL_WIDTH });
  }
  paintText(formatHeatmapCount(data, data.total), x, y, fontSize, { glyphs: BOLD_GLYPHS });
}
