import type { ComponentChildren } from "preact";
import { Button } from "../components/controls.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { PENDING_RESULT_ID, SearchResults } from "../components/search_results.tsx";
import { useView } from "../state/view.ts";

function useSlicesMessage() {
  const { store, state } = useView();
  const message = store.messages.value.slices;
  return message?.result_id === state.slices.result_id ? message : null;
}

/** Add the open slice's name to a layout's subtitle. Saved state has only its number. */
export function useSliceProps<Props extends { subtitle: ComponentChildren }>(props: Props) {
  const index = useView().state.slices.slice_index;
  const message = useSlicesMessage();
  if (index === null) return props;
  const subtitle = (
    <>
      <strong>in slice {message?.rows[index]?.[0] ?? index + 1}</strong> {props.subtitle}
    </>
  );
  return { ...props, subtitle };
}

/** Searches for the slices where the selected metric is worst. A click opens one. */
export function SlicesPanel() {
  const { store, state, model } = useView();
  const { is_available, result_id, is_current, slice_index } = state.slices;
  const message = useSlicesMessage();
  if (!is_available || store.isStandalone) return null;
  const findSlices = () =>
    store.dispatch({ type: "find_slices" }, { slices: { result_id: PENDING_RESULT_ID } });
  const openSlice = (index: number | null) =>
    message &&
    store.dispatch({ type: "set_slice", result_id: message.result_id, slice_index: index });
  return (
    <div class="cmw-column-search">
      <div class="cmw-bar">
        <Button
          class="cmw-action"
          title={`Search the columns for where ${model.explanation.metric.title} is worst`}
          isDisabled={result_id === PENDING_RESULT_ID || is_current}
          onClick={findSlices}
        >
          Find slices
        </Button>
        {message && message.rows.length > 0 && (
          <Button
            class="cmw-action"
            isDisabled={slice_index === null}
            onClick={() => openSlice(null)}
          >
            All samples
          </Button>
        )}
      </div>
      <div aria-live="polite">
        {message ? (
          <SearchResults
            message={message}
            label="Slices"
            selectedIndex={slice_index}
            onSelect={openSlice}
          />
        ) : (
          result_id !== null && (
            <KernelPlaceholder subject="The slice search" progressText="Searching the columns…" />
          )
        )}
      </div>
    </div>
  );
}
