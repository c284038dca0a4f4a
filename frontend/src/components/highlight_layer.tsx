import { useMemo } from "preact/hooks";
import type { Highlight } from "../core/highlight.ts";
import { clamp } from "../core/numeric.ts";
import { traceOutline } from "../core/outline.ts";
import type { Cell } from "../protocol.ts";
import "./highlight_layer.css";

/** In CSS pixels. A larger cell has room for the ring inside it, and needs no tooltip. */
export const LARGE_CELL_SIZE = 60;
const MIN_HALO_CELL_SIZE = 9;

export function getStrokeWidth(cellSize: number): number {
  return clamp(cellSize / 15, 1.2, 3.4);
}

interface HighlightLayerProps {
  /** The matrix cell at each position, in row-major order. */
  cells: (Cell | undefined)[];
  columnCount: number;
  /** In CSS pixels. */
  cellSize: number;
  highlight: Highlight;
  hasTint?: boolean;
}

function tracePaths({ cells, columnCount, cellSize, highlight, hasTint }: HighlightLayerProps) {
  const [isLarge, hasHalo] = [cellSize > LARGE_CELL_SIZE, cellSize > MIN_HALO_CELL_SIZE];
  const stroke = getStrokeWidth(cellSize) / cellSize;
  const radius = Math.min((isLarge ? 7 : 4) / cellSize, 0.2);
  function trace(getCoefficient: (cell: Cell) => number, inset: number): [string, boolean] {
    const mask = new Uint8Array(cells.length);
    cells.forEach((cell, index) => {
      if (cell && getCoefficient(cell)) mask[index] = 1;
    });
    return [traceOutline(mask, columnCount, inset, radius), mask.includes(0)];
  }
  const denominatorInset = isLarge ? 0 : hasHalo ? -0.6 * stroke : -0.4;
  // In a small cell the ring stays at the edge, clear of the number.
  const numeratorInset = isLarge ? 2.4 * stroke : hasHalo ? 0.75 * stroke : -0.3;
  const [denominator, isPartial] = trace(highlight.denominator, denominatorInset);
  const [numerator] = trace(highlight.numerator, numeratorInset);
  const [spotlight] = highlight.spotlight ? trace(highlight.spotlight, 0) : [""];
  return {
    // A tint on every cell would only lower the contrast.
    tint: hasTint && hasHalo && isPartial ? denominator : "",
    halo: hasHalo ? denominator + numerator : "",
    denominator,
    numerator,
    dimming: highlight.spotlight
      ? `M0 0V${cells.length / columnCount}H${columnCount}V0Z${spotlight}`
      : "",
    spotlight,
  };
}

/** The numerator's ring, the denominator's dashed outline and the spotlight. */
export function HighlightLayer(props: HighlightLayerProps) {
  const { cells, columnCount, cellSize, highlight } = props;
  const paths = useMemo(() => tracePaths(props), [cells, cellSize, highlight]);
  return (
    <svg
      class="cmw-highlight"
      aria-hidden="true"
      preserveAspectRatio="none"
      viewBox={`0 0 ${columnCount} ${cells.length / columnCount}`}
      style={{ "--stroke": `${getStrokeWidth(cellSize)}px` }}
      data-overview={cellSize <= MIN_HALO_CELL_SIZE || undefined}
    >
      {Object.entries(paths).map(([name, path]) => (
        <path class={`cmw-${name}`} d={path} />
      ))}
    </svg>
  );
}
