import { Button } from "../components/controls.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { isSameCell } from "../core/counts.ts";
import { formatCount, formatPercent } from "../core/format.ts";
import type { Cell } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./confusions.css";

interface ConfusionsPanelProps {
  /** Replaces the plain selection of the cell. */
  onSelect?: (cell: Cell) => void;
}

function ConfusionList({ onSelect }: ConfusionsPanelProps) {
  const { model } = useView();
  const { counts, names, topConfusions, selectedCells } = model;
  const maxCount = counts.getCount(topConfusions[0] ?? [0, 0]);
  return (
    <ol class="cmw-confusions" {...useRovingFocus<HTMLOListElement>()}>
      {topConfusions.map((cell) => {
        const count = counts.getCount(cell);
        return (
          <li>
            <Button
              aria-pressed={selectedCells.some((other) => isSameCell(other, cell))}
              style={{ "--bar-width": `${(100 * count) / maxCount}%` }}
              onClick={() => {
                if (onSelect) onSelect(cell);
                else model.selectCells([cell]);
                model.revealCell(cell);
              }}
            >
              <span>
                <i>{names[cell[0]]}</i> predicted as <i>{names[cell[1]]}</i>
              </span>{" "}
              <b>{formatCount(count)}</b>{" "}
              <span class="cmw-small">
                {formatPercent(count / counts.getRowTotal(cell[0]))} of the row
              </span>
            </Button>
          </li>
        );
      })}
    </ol>
  );
}

/** The largest errors. A click selects one and brings it into view. */
export function ConfusionsPanel(props: ConfusionsPanelProps) {
  const { model } = useView();
  if (model.names.length <= 2 || !model.topConfusions.length) return null;
  const { hasManyClasses } = model;
  return (
    <Disclosure key={hasManyClasses} summary="Worst confusions" isInitiallyOpen={hasManyClasses}>
      <ConfusionList {...props} />
    </Disclosure>
  );
}
