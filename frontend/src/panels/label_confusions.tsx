import { Button } from "../components/controls.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { isSameCell } from "../core/counts.ts";
import { formatCount, formatPercent } from "../core/format.ts";
import type { Cell } from "../protocol.ts";
import { useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";

/** The pairs of a missed label and an added label that are most frequent. */
export function LabelConfusionsPanel() {
  const { model, state } = useView();
  const multilabel = useMultilabel();
  const listProps = useRovingFocus<HTMLOListElement>();
  const { names, regions, top_confusions: confusions } = state.labels;
  const isMatrixShown = state.label_view.showing === "confusions";
  if (!confusions.length) {
    return <p class="cmw-small">No sample has both a missed label and an added label.</p>;
  }
  function selectCell(cell: Cell) {
    if (!isMatrixShown) return multilabel.openTab("confusions", [cell]);
    model.selectCells([cell]);
    model.revealCell(cell);
  }
  return (
    <div>
      <div class="cmw-chart-title">Most confused</div>
      <ol class="cmw-confusions" {...listProps}>
        {confusions.map(({ cell, count }) => (
          <li>
            <Button
              aria-pressed={isMatrixShown && model.selectedCells.some((x) => isSameCell(x, cell))}
              style={{ "--bar-width": `${(100 * count) / confusions[0].count}%` }}
              onClick={() => selectCell(cell)}
            >
              <span>
                missed <i>{names[cell[0]]}</i>, added <i>{names[cell[1]]}</i>
              </span>{" "}
              <b>{formatCount(count)}</b>{" "}
              <span class="cmw-small">{formatPercent(count / regions.fn[cell[0]])} of misses</span>
            </Button>
          </li>
        ))}
      </ol>
    </div>
  );
}
