import { useLayoutEffect } from "preact/hooks";
import { Button } from "../components/controls.tsx";
import { NumberField } from "../components/number_field.tsx";
import { replaceCell } from "../core/counts.ts";
import { useView } from "../state/view.ts";

/** The selected cell's count, with Undo and Reset. */
export function EditingPanel() {
  const view = useView();
  const { model, store, state } = view;
  const typedDigit = view.typedDigit.value;
  useLayoutEffect(() => {
    view.typedDigit.value = null;
  }, [typedDigit]);
  if (!model.isEditable) return null;
  const { edits } = state.editing;
  const [cell, ...otherCells] = model.selectedCells;

  function undoEdits(editCount: number) {
    const cells = edits
      .slice(-editCount)
      .reduceRight(
        (result, edit) => replaceCell(result, edit.cell, edit.previous_count),
        state.counts.cells,
      );
    store.dispatch(
      { type: "undo_edits", edit_count: editCount },
      { counts: { cells }, editing: { edits: edits.slice(0, -editCount) } },
    );
  }

  return (
    <div class="cmw-controls">
      {cell && !otherCells.length && (
        // biome-ignore lint/a11y/noLabelWithoutControl: NumberField renders the input.
        <label class="cmw-control">
          Count
          <NumberField
            label="Count"
            value={String(model.counts.getCount(cell))}
            step="any"
            initialText={typedDigit}
            onCommit={(text) => model.editCount(cell, Number.parseFloat(text))}
            onFinish={() => view.focusGrid()}
          />
        </label>
      )}
      <div class="cmw-bar">
        <Button class="cmw-action" isDisabled={!edits.length} onClick={() => undoEdits(1)}>
          Undo
        </Button>
        <Button
          class="cmw-action"
          isDisabled={!edits.length}
          onClick={() => undoEdits(edits.length)}
        >
          Reset
        </Button>
      </div>
    </div>
  );
}
