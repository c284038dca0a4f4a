import { useMemo } from "preact/hooks";
import { Button } from "../components/controls.tsx";
import { Equation, Formula } from "../components/formula.tsx";
import { Heatmap } from "../components/heatmap/heatmap.tsx";
import { type Counts, updateSelection } from "../core/counts.ts";
import { formatCount, formatSigned, formatValue } from "../core/format.ts";
import type { Cell, MetricDefinition, SampleGroup } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./comparison.css";

const CHANGES = ["fixed", "broken"] as const;

/** Return both models' counts, and the props that adapt the common panels to two models. */
export function useComparison() {
  const { model, store, state } = useView();
  const { first_cells: firstCells, showing, model_names: names } = state.comparison;
  const first = useMemo(() => model.createCounts(firstCells), [firstCells]);
  const matrices: Counts[] = [first, model.counts];
  const showSamples = (showing: SampleGroup, cells: Cell[]) =>
    store.dispatch(
      { type: "set_compared_samples", showing, cells },
      { comparison: { showing }, settings: { selected_cells: cells } },
    );
  const formatChange = (change: "fixed" | "broken") => {
    const [correct, incorrect] = change === "fixed" ? names.toReversed() : names;
    const count = formatCount(state.comparison[`${change}_count`]);
    return `${count} ${change}: “${correct}” is right and “${incorrect}” is wrong`;
  };
  const modelIndex = ["first", "second"].indexOf(showing);
  const commonErrorCount = formatCount(state.models.common_error_count ?? 0);
  const heading =
    showing === "common"
      ? `${commonErrorCount} that every model gets wrong`
      : (showing === "fixed" || showing === "broken") && formatChange(showing);
  return {
    matrices,
    showSamples,
    formatValue: (metric: MetricDefinition) =>
      matrices.map((counts) => model.explain(metric, counts).valueText).join(" → "),
    selectionProps: {
      matrices: modelIndex < 0 ? matrices : [matrices[modelIndex]],
      heading: heading || undefined,
      onClear: () => showSamples("second", []),
    },
    samplesCaption:
      !heading &&
      (modelIndex < 0 ? "The samples that left or joined:" : `Under “${names[modelIndex]}”:`),
  };
}

type ComparisonProps = Pick<ReturnType<typeof useComparison>, "matrices" | "showSamples">;

export function ComparisonHeatmapsPanel({ matrices, showSamples }: ComparisonProps) {
  const { model, state, highlight } = useView();
  const names = state.comparison.model_names;
  const isInPoints = state.settings.normalize && model.axes.binSize === 1;
  const differenceTitle = (
    <>
      {`${names[1]} − ${names[0]} `}
      <span class="cmw-small">
        {isInPoints && "% points "}
        <span class="cmw-better">better</span> <span class="cmw-worse">worse</span>
      </span>
    </>
  );
  return (
    <div class="cmw-compared-heatmaps">
      {(["first", "second", "difference"] as const).map((showing, index) => (
        <div data-heatmap-column>
          <div class="cmw-chart-title">{names[index] ?? differenceTitle}</div>
          <Heatmap
            imageIndex={index}
            label={index < 2 ? `The ${showing} model’s confusion matrix` : "The difference"}
            counts={matrices[Math.min(index, 1)]}
            baseline={index < 2 ? undefined : matrices[0]}
            highlight={highlight.value}
            hasCaptions={index < 2}
            onSelect={(cell, isAdding) =>
              showSamples(showing, cell ? updateSelection(model.selectedCells, cell, isAdding) : [])
            }
          />
        </div>
      ))}
    </div>
  );
}

/** The selected metric's arithmetic for each model, and their difference. */
export function ComparedCalculation({ matrices }: Pick<ComparisonProps, "matrices">) {
  const { model, state } = useView();
  const { explanation } = model;
  const explanations = matrices.map((counts) => model.explain(explanation.metric, counts));
  const difference = explanations[1].value - explanations[0].value;
  return (
    <>
      <div class="cmw-equation cmw-compared">
        <span class="cmw-model-name">formula</span>
        <Formula explanation={explanation} node={explanation.finalStep.formula} isRoot />
      </div>
      {explanations.map((each, index) => (
        <div class="cmw-equation cmw-compared">
          <span class="cmw-model-name">{state.comparison.model_names[index]}</span>
          <Equation explanation={each} step={each.finalStep} omitsFormula />
          {each.reason && <span class="cmw-small">{` (${each.reason})`}</span>}
        </div>
      ))}
      <div class="cmw-equation">
        <span class="cmw-model-name">difference</span>
        <span class="cmw-value">{formatSigned(difference, formatValue)}</span>
      </div>
    </>
  );
}

/** The paired test, with buttons that list the samples that it counts. */
export function VerdictPanel({ showSamples }: Pick<ComparisonProps, "showSamples">) {
  const { store, state } = useView();
  const commonErrorCount = state.models.common_error_count ?? 0;
  const modelCount = state.models.names.length;
  return (
    <div>
      <div class="cmw-bar">
        {CHANGES.map((change) => (
          <Button
            class="cmw-action"
            aria-pressed={state.comparison.showing === change}
            isDisabled={store.isStandalone}
            onClick={() => showSamples(change, [])}
          >
            {`${formatCount(state.comparison[`${change}_count`])} ${change}`}
          </Button>
        ))}
        {Boolean(commonErrorCount) && (
          <Button
            class="cmw-action"
            aria-pressed={state.comparison.showing === "common"}
            isDisabled={store.isStandalone}
            onClick={() => showSamples("common", [])}
          >
            {`${formatCount(commonErrorCount)} wrong in ${modelCount > 2 ? "all" : "both"}`}
          </Button>
        )}
      </div>
      <p>{state.comparison.verdict}</p>
    </div>
  );
}
