import type { ComponentChildren } from "preact";
import { Button } from "../components/controls.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { useView } from "../state/view.ts";

const SEARCHING = { text: "", bounds: null };

/** The search for the threshold at which the selected metric is best, within `scope`. */
export function ThresholdSearchPanel({ scope }: { scope?: ComponentChildren }) {
  const { model, store, state } = useView();
  const { undefined_reason: reason } = state.scores;
  const result = state.threshold.search_result;
  return (
    <>
      <Button
        class="cmw-action"
        isDisabled={store.isStandalone}
        onClick={() =>
          store.dispatch(
            { type: "find_best_threshold" },
            { threshold: { search_result: SEARCHING } },
          )
        }
      >
        Best threshold for {model.explanation.metric.term}
        {scope && <> ({scope})</>}
      </Button>
      <div class="cmw-small cmw-search-result" aria-live="polite">
        {reason && `There is no ROC curve: ${reason}. `}
        {result === SEARCHING ? (
          <KernelPlaceholder subject="The search" progressText="Searching…" />
        ) : (
          model.isQueryConfirmed && result?.text
        )}
      </div>
    </>
  );
}
