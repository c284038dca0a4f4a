/** What the grid layer and the overview layer have in common. */

import type { HeatmapData } from "../../core/heatmap_data.ts";
import { formatHeatmapCount, type HeatmapStyle } from "../../core/heatmap_style.ts";
import { type Highlight, POOLED_CLASS } from "../../core/highlight.ts";
import { clamp } from "../../core/numeric.ts";
import type { Cell } from "../../protocol.ts";
import type { MatrixModel } from "../../state/matrix_model.ts";

export interface LayerProps {
  label: string;
  data: HeatmapData;
  style: HeatmapStyle;
  highlight: Highlight;
  hasCaptions: boolean;
  /** `cell` is null for an empty area of the overview, and when Escape is pressed. */
  onSelect: (cell: Cell | null, isAdding: boolean) => void;
}

export const ARROW_OFFSETS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** Move a row-major index, and stop at the edges. */
export function moveIndex(index: number, size: number, [rows, columns]: number[]): number {
  const row = clamp(Math.floor(index / size) + rows, 0, size - 1);
  return row * size + clamp((index % size) + columns, 0, size - 1);
}

export function toPercent(proportion: number): string {
  return `${100 * proportion}%`;
}

/** Return "actual a, predicted b" and the displayed count. */
export function describeCell(
  { names, store }: MatrixModel,
  cell: Cell,
  data: HeatmapData,
  count: number,
) {
  const [actual, predicted] = cell.map((classIndex) => names[classIndex] ?? "the other classes");
  const isHidden = data.hideDiagonal && cell[0] === cell[1] && cell[0] !== POOLED_CLASS;
  const countText = isHidden ? "hidden" : formatHeatmapCount(data, count);
  const [rowAxis, columnAxis] = store.state.heatmap.axis_names;
  return [`${rowAxis} ${actual}, ${columnAxis} ${predicted}`, countText];
}

export function Tooltip({ index, size, text }: { index: number; size: number; text: string }) {
  const x = ((index % size) + 0.5) / size;
  const top = toPercent(Math.floor(index / size) / size);
  return (
    <div class="cmw-tooltip" style={{ left: toPercent(x), top, translate: `${-100 * x}% -120%` }}>
      {text}
    </div>
  );
}

export function focusCell(element: Element | null | undefined): void {
  (element as HTMLElement | null)?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** In a notebook, a shift-click would also select a range of notebook cells. */
export function stopShiftClick(event: MouseEvent): void {
  if (event.shiftKey) event.stopPropagation();
}
