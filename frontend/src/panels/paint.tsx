import { useEffect, useState } from "preact/hooks";
import { Button } from "../components/controls.tsx";
import { Fraction } from "../components/formula.tsx";
import { Heatmap } from "../components/heatmap/heatmap.tsx";
import { FRACTION_PARTS, type FractionPart } from "../core/coefficients.ts";
import { isSameCell } from "../core/counts.ts";
import { formatCount } from "../core/format.ts";
import type { Highlight } from "../core/highlight.ts";
import { checkPaintedCells } from "../core/paint_feedback.ts";
import type { Cell } from "../protocol.ts";
import { QUESTION_EVENT } from "../questions/model.ts";
import { useView } from "../state/view.ts";
import "./paint.css";

/** Select the cells of a numerator and a denominator, and check them. */
export function PaintPanel() {
  const { model, store, state } = useView();
  const { prompt, max_coefficient, has_positive_class, numerator, denominator, feedback } =
    state.paint;
  const [activePart, setActivePart] = useState<FractionPart>("numerator");
  const painted = { numerator, denominator };
  const getCoefficient = (part: FractionPart, cell: Cell) =>
    painted[part].filter((other) => isSameCell(other, cell)).length;
  const highlight: Highlight = {
    numerator: (cell) => getCoefficient("numerator", cell),
    denominator: (cell) => getCoefficient("denominator", cell),
    isExact: true,
    classes: [],
    partialParts: [],
  };
  const setPainted = (cells: typeof painted) =>
    store.dispatch(
      { type: "set_painted_cells", ...cells },
      { paint: { ...cells, feedback: null } },
    );

  function paintCell(cell: Cell) {
    const cells = painted[activePart];
    const canAdd = getCoefficient(activePart, cell) < max_coefficient;
    const updated = canAdd ? [...cells, cell] : cells.filter((other) => !isSameCell(other, cell));
    setPainted({ ...painted, [activePart]: updated });
  }

  const { key, question_id } = state.paint;
  const isCorrect = feedback?.status === "right";
  useEffect(() => {
    dispatchEvent(new Event(QUESTION_EVENT));
  }, [isCorrect]);

  function checkCells() {
    const patch = key ? { paint: { feedback: checkPaintedCells(painted, key) } } : {};
    store.dispatch({ type: "check_painted_cells" }, patch);
  }

  function clearCells() {
    setActivePart("numerator");
    setPainted({ numerator: [], denominator: [] });
  }

  const formatSum = (cells: Cell[]) =>
    cells.map((cell) => formatCount(model.counts.getCount(cell))).join(" + ") || "?";
  return (
    <div
      class="cmw-main"
      data-heatmap-column
      data-question-id={question_id}
      data-done={String(isCorrect)}
    >
      <div class="cmw-left">
        <Heatmap
          counts={model.counts}
          highlight={highlight}
          hasCaptions={has_positive_class}
          hasClassButtons={false}
          onSelect={(cell) => (cell ? paintCell(cell) : clearCells())}
        />
      </div>
      <div class="cmw-side">
        <p class="cmw-prompt">{prompt}</p>
        <div class="cmw-bar">
          {FRACTION_PARTS.map((part, index) => (
            <Button
              class="cmw-pill"
              aria-pressed={part === activePart}
              onClick={() => setActivePart(part)}
            >
              <span class={`cmw-key cmw-key-${part}`}>{`${index + 1}. Paint the ${part}`}</span>
            </Button>
          ))}
        </div>
        <p class="cmw-small">
          Click a cell to add it, {max_coefficient > 1 && "again to count it once more, "}and again
          to take it out.
        </p>
        <div class="cmw-equation">
          <Fraction
            numerator={formatSum(numerator)}
            denominator={formatSum(denominator)}
            isColored
          />
        </div>
        <div class="cmw-controls">
          <Button class="cmw-action" isDisabled={store.isStandalone && !key} onClick={checkCells}>
            Check
          </Button>
          <Button class="cmw-action" onClick={clearCells}>
            Start again
          </Button>
        </div>
        <p class="cmw-feedback" role="status" data-status={feedback?.status}>
          {feedback?.text}
        </p>
      </div>
    </div>
  );
}
