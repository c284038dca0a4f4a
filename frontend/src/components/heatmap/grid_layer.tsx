/** An ARIA grid cell over each cell of the image. */

import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { FRACTION_PARTS, type FractionPart, getRole } from "../../core/coefficients.ts";
import { formatCount } from "../../core/format.ts";
import { isPooledCorner, POOLED_CLASS } from "../../core/highlight.ts";
import { createRange } from "../../core/numeric.ts";
import type { Cell } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { getStrokeWidth, HighlightLayer, LARGE_CELL_SIZE } from "../highlight_layer.tsx";
import {
  ARROW_OFFSETS,
  describeCell,
  focusCell,
  type LayerProps,
  moveIndex,
  stopShiftClick,
  Tooltip,
} from "./layer.tsx";

/** More badges than this would hide the counts, unless the cells are large. */
const MAX_BADGE_COUNT = 36;
const MIN_UNLIMITED_BADGE_CELL_SIZE = 34;
const MIN_BADGE_CELL_SIZE = 26;
const MIN_STEPPER_CELL_SIZE = 70;
const STEP_KEYS: Record<string, number> = { "+": 1, "=": 1, "-": -1 };

type TooltipProps = Pick<LayerProps, "data"> & { hoveredIndex: Signal<number | null> };

function CellTooltip({ data, hoveredIndex: { value: index } }: TooltipProps) {
  const { model } = useView();
  if (index === null || index >= data.values.length) return null;
  const text = describeCell(model, model.axes.getCell(index), data, data.counts[index]).join(": ");
  return <Tooltip index={index} size={data.size} text={text} />;
}

export function GridLayer({ label, data, style, highlight, hasCaptions, onSelect }: LayerProps) {
  const view = useView();
  const { model, store, state } = view;
  const { axes, isEditable } = model;
  const { size } = data;
  const cellSize = state.heatmap.geometry.cell_size;
  const cells = useMemo(() => createRange(size * size).map((index) => axes.getCell(index)), [axes]);
  const selectedIndices = model.selectedCells
    .map((cell) => axes.getIndex(cell))
    .filter((index) => index >= 0 && !cells[index].includes(POOLED_CLASS));
  const [cursorIndex, setCursorIndex] = useState(selectedIndices[0] ?? 0);
  const hoveredIndex = useSignal<number | null>(null);
  const grid = useRef<HTMLDivElement>(null);
  const getElement = (index: number) => grid.current?.querySelector(`[data-index="${index}"]`);
  useLayoutEffect(() => {
    view.focusGrid = () => focusCell(grid.current?.querySelector('[tabindex="0"]'));
  }, []);

  function getEventIndex({ target }: Event): number | null {
    const element = (target as Element).closest<HTMLElement>("[data-index]");
    return element ? Number(element.dataset.index) : null;
  }

  function setHoveredIndex(index: number | null) {
    hoveredIndex.value = index;
    view.hoveredCell.value = index === null ? null : cells[index];
  }

  function selectCell(cell: Cell, isAdding: boolean, countStep?: number): boolean {
    if (cell.includes(POOLED_CLASS)) return false;
    onSelect(cell, isAdding);
    if (countStep) model.editCount(cell, Math.max(model.counts.getCount(cell) + countStep, 0));
    return true;
  }

  function handleKeyDown(event: KeyboardEvent) {
    const [{ key }, index] = [event, getEventIndex(event) ?? 0];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROW_OFFSETS) {
      const [row_offset, column_offset] = ARROW_OFFSETS[key];
      const nextIndex = moveIndex(index, size, ARROW_OFFSETS[key]);
      const canPan = key.startsWith("Arrow") && !store.isStandalone && state.viewport.zoom;
      if (nextIndex === index && canPan) {
        store.dispatch({ type: "pan_viewport", row_offset, column_offset });
      }
      focusCell(getElement(nextIndex));
      setHoveredIndex(nextIndex);
    } else if (key === "Enter" || key === " ") {
      selectCell(cells[index], event.shiftKey);
    } else if (key === "Escape") {
      onSelect(null, false);
    } else if (isEditable && key in STEP_KEYS) {
      selectCell(cells[index], false, STEP_KEYS[key]);
    } else if (isEditable && /^\d$/.test(key)) {
      if (selectCell(cells[index], false)) view.typedDigit.value = key;
    } else {
      return;
    }
    event.preventDefault();
  }

  function formatCoefficient(part: FractionPart, cell: Cell): string {
    const coefficient = highlight[part](cell);
    const isShown = highlight.isExact && coefficient !== 0 && coefficient !== 1;
    return isShown ? `×${+coefficient.toPrecision(4)}` : "";
  }
  const badgedParts = FRACTION_PARTS.filter(
    (part) =>
      cellSize > MIN_BADGE_CELL_SIZE &&
      (cellSize > MIN_UNLIMITED_BADGE_CELL_SIZE ||
        cells.filter((cell) => formatCoefficient(part, cell)).length <= MAX_BADGE_COUNT),
  );

  function formatCorrectedCount(cell: Cell): string {
    if (!model.correctedCounts || cell.includes(POOLED_CLASS)) return "";
    const [original, corrected] = [model.counts, model.correctedCounts].map((counts) =>
      formatCount(counts.getCount(cell)),
    );
    return original === corrected ? "" : corrected;
  }

  function renderCell(index: number) {
    const cell = cells[index];
    const roleName =
      size === 2 && hasCaptions ? model.getRoleName(getRole(cell, model.positiveIndex)) : "";
    const partialParts = isPooledCorner(cell) ? highlight.partialParts : [];
    const memberships = FRACTION_PARTS.map((part) => {
      if (partialParts.includes(part)) return `partly ${part}`;
      return highlight[part](cell) ? `${part} ${formatCoefficient(part, cell)}`.trim() : "";
    });
    const isExcluded = highlight.isExcluded?.(cell);
    const correctedCount = formatCorrectedCount(cell);
    const description = [
      ...describeCell(model, cell, data, data.counts[index]),
      roleName,
      ...memberships,
      isExcluded && "excluded",
      correctedCount && `corrected to ${correctedCount}`,
    ];
    return (
      <div
        role="gridcell"
        class={style.isDark(index) ? "cmw-on-dark" : undefined}
        tabIndex={index === cursorIndex ? 0 : -1}
        aria-label={description.filter(Boolean).join(", ")}
        aria-selected={selectedIndices.includes(index)}
        data-index={index}
        data-numerator={highlight.numerator(cell) !== 0 || undefined}
        data-excluded={isExcluded || undefined}
        data-spotlight={Boolean(highlight.spotlight?.(cell)) || undefined}
      >
        {roleName && <span class="cmw-caption">{roleName}</span>}
        {FRACTION_PARTS.map((part) => {
          const coefficient = badgedParts.includes(part) && formatCoefficient(part, cell);
          const text = partialParts.includes(part) ? "part" : coefficient;
          return text && <span class={`cmw-badge cmw-in-${part}`} data-text={text} />;
        })}
        {correctedCount && (
          <span class="cmw-badge cmw-corrected" data-text={`→${correctedCount}`} />
        )}
        {isEditable && cellSize > MIN_STEPPER_CELL_SIZE && (
          <span class="cmw-steppers">
            <span data-step={-1} title="One fewer">
              −
            </span>
            <span data-step={1} title="One more">
              +
            </span>
          </span>
        )}
      </div>
    );
  }

  return (
    <>
      <div
        ref={grid}
        role="grid"
        aria-label={label}
        aria-multiselectable
        style={{ "--stroke": `${getStrokeWidth(cellSize)}px` }}
        data-large={cellSize > LARGE_CELL_SIZE || undefined}
        onClick={(event) => {
          const [index, { step }] = [getEventIndex(event), (event.target as HTMLElement).dataset];
          if (index !== null) selectCell(cells[index], event.shiftKey, Number(step));
        }}
        onMouseDown={stopShiftClick}
        onPointerOver={(event) => setHoveredIndex(getEventIndex(event))}
        onPointerLeave={() => setHoveredIndex(null)}
        onFocusIn={(event) => {
          const element = event.target as Element;
          setCursorIndex(getEventIndex(event) ?? 0);
          view.focusGrid = () => focusCell(element);
        }}
        onFocusOut={() => setHoveredIndex(null)}
        onKeyDown={handleKeyDown}
      >
        {createRange(size).map((row) => (
          <div role="row">{createRange(size).map((column) => renderCell(row * size + column))}</div>
        ))}
      </div>
      <HighlightLayer
        cells={cells}
        columnCount={size}
        cellSize={cellSize}
        highlight={highlight}
        hasTint
      />
      {cellSize <= LARGE_CELL_SIZE && <CellTooltip data={data} hoveredIndex={hoveredIndex} />}
    </>
  );
}
