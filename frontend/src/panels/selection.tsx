import type { ComponentChildren } from "preact";
import { Button } from "../components/controls.tsx";
import { describeCellEffects } from "../core/cell_effects.ts";
import { getRole } from "../core/coefficients.ts";
import type { Counts } from "../core/counts.ts";
import { capitalize, formatCount, formatPercent } from "../core/format.ts";
import { sum } from "../core/numeric.ts";
import { describeSpanCell } from "../core/span_cells.ts";
import type { Cell } from "../protocol.ts";
import { ROLE_NAMES } from "../state/matrix_model.ts";
import { useView } from "../state/view.ts";
import "./selection.css";

/** A longer list scrolls. */
const MAX_VISIBLE_CELL_COUNT = 6;

function CellDetails({ cell, counts }: { cell: Cell; counts: Counts }) {
  const { model, state } = useView();
  const { names, explanation } = model;
  const { span_error_indices } = state.classes;
  const classIndices = [...new Set([...(names.length === 2 ? [] : cell), model.positiveIndex])];
  const roles = classIndices.map((classIndex) => {
    const role = getRole(cell, classIndex);
    const standardText = `${ROLE_NAMES[role]} for “${names[classIndex]}”`;
    const roleName = model.getRoleName(role);
    const isRenamed = roleName !== ROLE_NAMES[role] && classIndex === model.positiveIndex;
    return isRenamed ? `${roleName} (a ${standardText})` : standardText;
  });
  const count = counts.getCount(cell);
  const ofRow = formatPercent(count / counts.getRowTotal(cell[0]));
  const ofColumn = formatPercent(count / counts.getColumnTotal(cell[1]));
  const metrics = model.metrics.filter(
    (metric) => metric.is_pinned || metric === explanation.metric,
  );
  return (
    <>
      <p class="cmw-small">
        {span_error_indices
          ? describeSpanCell(cell, span_error_indices)
          : capitalize(roles.join(", "))}
        .{count > 0 && ` ${ofRow} of the row, ${ofColumn} of the column.`}
      </p>
      <p class="cmw-small">{describeCellEffects(cell, counts, metrics, classIndices, names)}</p>
    </>
  );
}

interface SelectionPanelProps {
  /** The matrices in which the cells were selected. With two, each count is "first → second". */
  matrices?: Counts[];
  /** Replaces the description of the cells, for samples that no cell defines. */
  heading?: string;
  onClear?: () => void;
  children?: ComponentChildren;
}

/** What the selected cells hold. */
export function SelectionPanel({ heading, onClear, children, ...props }: SelectionPanelProps) {
  const view = useView();
  const { model } = view;
  const { selectedCells, names } = model;
  const matrices = props.matrices ?? [model.counts];
  if (!heading && !selectedCells.length) {
    return (
      <p class="cmw-small">
        {model.isEditable
          ? "Click a cell, then type its count or step it with + and −."
          : "Click a cell to see what it holds. Shift-click adds more."}
      </p>
    );
  }
  const formatTotal = (cells: Cell[]) =>
    matrices
      .map((counts) => formatCount(sum(cells.map((cell) => counts.getCount(cell)))))
      .join(" → ");
  const scrollProps = { tabIndex: 0, role: "group", "aria-label": "Selected cells" } as const;
  const cellDescription = (
    <>
      {selectedCells.length > 1 && (
        <p class="cmw-small">{`${selectedCells.length} cells, ${formatTotal(selectedCells)} in all`}</p>
      )}
      <div
        class="cmw-cell-list"
        {...(selectedCells.length > MAX_VISIBLE_CELL_COUNT && scrollProps)}
      >
        {selectedCells.map((cell) => (
          <div class="cmw-cell-name">
            {formatTotal([cell])} actual <i>{names[cell[0]]}</i>, predicted <i>{names[cell[1]]}</i>
          </div>
        ))}
      </div>
      {selectedCells.length === 1 && matrices.length === 1 && (
        <CellDetails cell={selectedCells[0]} counts={matrices[0]} />
      )}
    </>
  );
  return (
    <div class="cmw-selection">
      <Button
        class="cmw-clear"
        aria-label="Clear the selection"
        onClick={() => {
          view.focusGrid();
          if (onClear) onClear();
          else model.selectCells([]);
        }}
      >
        ×
      </Button>
      <div aria-live="polite">
        {heading ? <div class="cmw-cell-name">{heading}</div> : cellDescription}
      </div>
      {children}
    </div>
  );
}
