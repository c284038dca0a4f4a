/** The layer over a heatmap with too many cells for a grid. Its one grid cell is a cursor. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { FRACTION_PARTS } from "../../core/coefficients.ts";
import { clamp, createRange, findMinIndex } from "../../core/numeric.ts";
import type { Cell } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { HighlightLayer } from "../highlight_layer.tsx";
import {
  ARROW_OFFSETS,
  describeCell,
  focusCell,
  type LayerProps,
  moveIndex,
  stopShiftClick,
  Tooltip,
  toPercent,
} from "./layer.tsx";

/** In bins: how far from the pointer a nonempty bin is still targeted. */
const SNAP_DISTANCE = 2;
/** As proportions of the heatmap's width. */
const CONFUSION_RING_RADIUS = 1 / 90;
const SELECTION_RING_RADIUS = 1 / 60;

interface Target {
  index: number;
  cell: Cell;
  count: number;
}

type OverviewProps = LayerProps & {
  /** The confusions that have a ring, with their counts. */
  ringedCells: [Cell, number][];
  onZoom: (center: Cell, event: MouseEvent | KeyboardEvent) => void;
};

export function OverviewLayer(props: OverviewProps) {
  const { label, data, highlight, ringedCells, onSelect, onZoom } = props;
  const view = useView();
  const { axes, selectedCells, positiveIndex } = view.model;
  const { size } = data;
  const [cursorIndex, setCursorIndex] = useState(0);
  const [hovered, setHovered] = useState<Target | null>(null);
  const pressed = useRef<Target | null>(null);
  const cursor = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    view.focusGrid = () => focusCell(cursor.current);
    if (cursor.current?.matches(":focus-visible")) view.focusGrid();
  }, [cursorIndex]);
  // A bin represents the highlighted class if it contains it.
  const cells = useMemo(() => {
    const [rows, columns] = axes.classes.map((classes, axis) => {
      const representatives = [...classes];
      for (const index of highlight.classes) representatives[axes.bins[axis][index]] = index;
      return representatives;
    });
    return rows.flatMap((actual) => columns.map((predicted): Cell => [actual, predicted]));
  }, [axes, highlight.classes.join()]);

  const getTarget = (index: number): Target => ({
    index,
    cell: data.peakCells.get(index) ?? axes.getCell(index),
    count: data.counts[index],
  });
  const getCenter = (index: number) => [(index % size) + 0.5, Math.floor(index / size) + 0.5];

  /** A ring takes precedence over the nearest nonempty bin, which is often the diagonal. */
  function findTarget(event: PointerEvent): Target {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const x = ((event.clientX - box.left) / box.width) * size;
    const y = ((event.clientY - box.top) / box.height) * size;
    const getDistance = ({ index }: Target) => {
      const [centerX, centerY] = getCenter(index);
      return Math.hypot(centerX - x, centerY - y);
    };
    const [row, column] = [y, x].map((position) => clamp(Math.floor(position), 0, size - 1));
    const index = row * size + column;
    const ringed = ringedCells
      .map(([cell, count]) => ({ index: axes.getIndex(cell), cell, count }))
      .filter((target) => getDistance(target) <= size * CONFUSION_RING_RADIUS + 0.3);
    const offsets = createRange(2 * SNAP_DISTANCE + 1).map((offset) => offset - SNAP_DISTANCE);
    const nearby = offsets
      .flatMap((rows) => offsets.map((columns) => moveIndex(index, size, [rows, columns])))
      .filter((neighbor) => data.counts[neighbor])
      .map(getTarget);
    const candidates = ringed.length ? ringed : nearby;
    return candidates[findMinIndex(candidates, getDistance)] ?? getTarget(index);
  }

  function activateTarget({ cell, count }: Target, event: MouseEvent | KeyboardEvent) {
    if (count || !event.shiftKey) onSelect(count ? cell : null, event.shiftKey);
    if (!event.shiftKey) onZoom(cell, event);
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.key in ARROW_OFFSETS) {
      const offsets = ARROW_OFFSETS[event.key].map((offset) => offset * (event.shiftKey ? 10 : 1));
      const index = moveIndex(cursorIndex, size, offsets);
      setCursorIndex(index);
      setHovered(getTarget(index));
    } else if (event.key === "Enter" || event.key === " ") {
      activateTarget(getTarget(cursorIndex), event);
    } else if (event.key === "Escape") {
      onSelect(null, false);
    } else {
      return;
    }
    event.preventDefault();
  }

  const describeTarget = ({ cell, count }: Target) => describeCell(view.model, cell, data, count);

  function renderRing(cell: Cell, radius: number, className: string) {
    const [x, y] = getCenter(axes.getIndex(cell));
    return <circle class={className} cx={x} cy={y} r={size * radius} />;
  }

  const cursorTarget = getTarget(cursorIndex);
  const cursorParts = FRACTION_PARTS.filter((part) => highlight[part](cursorTarget.cell));
  const [classPosition] = getCenter(axes.getIndex([positiveIndex, positiveIndex]));
  const markerLength = size / 60;
  return (
    <>
      <div
        role="grid"
        aria-label={label}
        aria-multiselectable
        onPointerMove={(event) => {
          const target = findTarget(event);
          if (`${target.cell}` !== `${hovered?.cell}`) setHovered(target);
        }}
        onPointerLeave={() => setHovered(null)}
        // A click event's coordinates are rounded to whole pixels, which can be another bin.
        onPointerDown={(event) => {
          pressed.current = findTarget(event);
        }}
        onMouseDown={stopShiftClick}
        onClick={(event) => {
          const target = (event.detail && pressed.current) || cursorTarget;
          setCursorIndex(target.index);
          cursor.current?.focus({ preventScroll: true });
          activateTarget(target, event);
        }}
        onFocusOut={() => setHovered(null)}
        onKeyDown={handleKeyDown}
      >
        <div role="row">
          <div
            ref={cursor}
            role="gridcell"
            class="cmw-cursor"
            tabIndex={0}
            aria-label={[...describeTarget(cursorTarget), ...cursorParts].join(", ")}
            style={{
              left: toPercent((cursorIndex % size) / size),
              top: toPercent(Math.floor(cursorIndex / size) / size),
              width: toPercent(1 / size),
            }}
          />
        </div>
      </div>
      <HighlightLayer
        cells={cells}
        columnCount={size}
        cellSize={view.state.heatmap.geometry.cell_size}
        highlight={highlight}
      />
      <svg class="cmw-rings" aria-hidden="true" viewBox={`0 0 ${size} ${size}`}>
        <path
          class="cmw-class-marker"
          d={`M${classPosition} 0v${-markerLength}M0 ${classPosition}h${-markerLength}`}
        />
        {ringedCells.map(([cell]) => renderRing(cell, CONFUSION_RING_RADIUS, "cmw-confusion-ring"))}
        {selectedCells.map((cell) => renderRing(cell, SELECTION_RING_RADIUS, "cmw-selection-ring"))}
      </svg>
      {hovered && (
        <Tooltip index={hovered.index} size={size} text={describeTarget(hovered).join(": ")} />
      )}
    </>
  );
}
