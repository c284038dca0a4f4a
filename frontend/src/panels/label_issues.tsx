import { Button } from "../components/controls.tsx";
import { formatCount } from "../core/format.ts";
import { useView } from "../state/view.ts";

/** Lists the samples whose label is probably wrong, and selects their cells. */
export function LabelIssuesPanel() {
  const { store, state } = useView();
  const { is_available, issue_count: count } = state.label_issues;
  if (!is_available || store.isStandalone) return null;
  const isShown = count !== null;
  return (
    <div class="cmw-column-search">
      <Button
        class="cmw-action"
        aria-pressed={isShown}
        onClick={() =>
          store.dispatch({ type: isShown ? "hide_label_issues" : "show_label_issues" })
        }
      >
        Suspected label errors
      </Button>
      <div class="cmw-small" aria-live="polite">
        {isShown && (
          <p>
            {count
              ? `Only the ${formatCount(count)} flagged are listed, most suspect first.`
              : "None."}{" "}
            This assumes that the model was not trained on these samples.
          </p>
        )}
      </div>
    </div>
  );
}
