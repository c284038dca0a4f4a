import { Button } from "../components/controls.tsx";
import { formatCount } from "../core/format.ts";
import type { DecisionKind } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./review.css";

const DECISION_NAMES: [DecisionKind, string][] = [
  ["relabel", "relabelled"],
  ["confirm", "confirmed"],
  ["exclude", "excluded"],
];

/** The selected metric and the pinned ones, before and after the review. */
function CorrectedValues() {
  const { model } = useView();
  const selected = model.explanation.metric;
  const metrics = [selected, ...model.metrics.filter((x) => x.is_pinned && x !== selected)];
  const corrected = model.correctedCounts ?? model.counts;
  return (
    <ul class="cmw-bar cmw-corrected-values" aria-label="Original and corrected values">
      <li class="cmw-small">original → corrected</li>
      {metrics.map((metric) => {
        const { template, scope, valueText } = model.explain(metric);
        return (
          <li>
            {`${template.title} ${scope}`.trim()} {valueText} →{" "}
            <b>{model.explain(metric, corrected).valueText}</b>
          </li>
        );
      })}
    </ul>
  );
}

/** The state of the review. It appears with the first open sample, or a stored decision. */
export function ReviewPanel() {
  const { store, state } = useView();
  const review = store.messages.value.review;
  if (!review) return null;
  const { decision_counts, unavailable_reason, file_name, torn_line_count } = review;
  const hasDecisions = Object.keys(decision_counts).length > 0;
  const isReviewing = state.samples.open_position !== null && !unavailable_reason;
  if (!hasDecisions && !isReviewing && !torn_line_count) return null;
  const counts = DECISION_NAMES.map(
    ([kind, name]) => `${formatCount(decision_counts[kind] ?? 0)} ${name}`,
  );
  return (
    <section class="cmw-review" aria-label="Review">
      <div class="cmw-bar">
        <b aria-live="polite">Review: {counts.join(", ")}</b>
        <Button
          class="cmw-action"
          isDisabled={!review.can_undo}
          onClick={() => store.dispatch({ type: "undo_decision" })}
        >
          Undo last decision
        </Button>
        {file_name ? (
          <span class="cmw-small">Saved to {file_name}.</span>
        ) : (
          <span class="cmw-failed">
            Corrections are unsaved. Pass corrections_path= to keep them.
          </span>
        )}
        {torn_line_count > 0 && (
          <span class="cmw-failed">Unreadable lines skipped: {formatCount(torn_line_count)}.</span>
        )}
      </div>
      {unavailable_reason ? <p>{unavailable_reason}</p> : <CorrectedValues />}
      <p class="cmw-small">
        Reviewing only errors flatters the model: a wrong label that it agrees with is never
        checked.
      </p>
    </section>
  );
}
