import { Button } from "../components/controls.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { PENDING_RESULT_ID, SearchResults } from "../components/search_results.tsx";
import { useView } from "../state/view.ts";

/** The values and words that mark the selected cell. A click lists the samples that have one. */
export function CellFeaturesPanel() {
  const { store, state, model } = useView();
  const { is_available, feature_index } = state.cell_features;
  const [cell, ...otherCells] = model.selectedCells;
  const isOneCell = cell && !otherCells.length && model.counts.getCount(cell) > 0;
  if (!is_available || !isOneCell || store.isStandalone) return null;
  const isConfirmed =
    store.isConfirmed("settings", "selected_cells") && store.isConfirmed("counts", "cells");
  const { result_id: id } = state.cell_features;
  const resultId = isConfirmed || id === PENDING_RESULT_ID ? id : null;
  const message = store.messages.value.cell_features;
  const findFeatures = () =>
    store.dispatch(
      { type: "find_cell_features" },
      { cell_features: { result_id: PENDING_RESULT_ID } },
    );
  return (
    <div class="cmw-column-search">
      <Button class="cmw-action" isDisabled={resultId !== null} onClick={findFeatures}>
        What marks this cell
      </Button>
      <div aria-live="polite">
        {message && message.result_id === resultId ? (
          <SearchResults
            message={message}
            label="What marks this cell"
            selectedIndex={feature_index}
            onSelect={(index) =>
              store.dispatch(
                { type: "set_cell_feature", result_id: message.result_id, feature_index: index },
                { cell_features: { feature_index: index } },
              )
            }
          />
        ) : (
          resultId !== null && (
            <KernelPlaceholder subject="This search" progressText="Searching the columns…" />
          )
        )}
      </div>
    </div>
  );
}
