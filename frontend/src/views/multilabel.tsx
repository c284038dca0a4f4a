import { useRef } from "preact/hooks";
import { Button } from "../components/controls.tsx";
import { defineView } from "../components/define_view.tsx";
import { Heatmap } from "../components/heatmap/heatmap.tsx";
import { updateSelection } from "../core/counts.ts";
import { formatCount } from "../core/format.ts";
import type { Highlight } from "../core/highlight.ts";
import { AverageChoicePanel, LabelAveragePanel } from "../panels/label_average.tsx";
import { LabelConfusionsPanel } from "../panels/label_confusions.tsx";
import { LabelTablePanel } from "../panels/label_table.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { MultilabelGroupsPanel } from "../panels/multilabel_groups.tsx";
import { SampleCountsPanel } from "../panels/sample_counts.tsx";
import { SamplesPanel } from "../panels/samples.tsx";
import { ViewportPanel } from "../panels/viewport.tsx";
import { useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";
import "../panels/confusions.css";
import "../panels/explanation.css";
import "../panels/selection.css";
import "./multilabel.css";

const TABS = [
  ["labels", "Labels"],
  ["confusions", "Missed and added"],
] as const;
const NO_HIGHLIGHT: Highlight = {
  numerator: () => 0,
  denominator: () => 0,
  isExact: true,
  classes: [],
  partialParts: [],
};

function Tabs() {
  const { model, store, state } = useView();
  const multilabel = useMultilabel();
  const root = useRef<HTMLDivElement>(null);
  const hasSelection = model.selectedCells.length > 0 || state.label_view.selected_counts !== null;
  const scrollToSamples = () =>
    root.current
      ?.closest(".cmw")
      ?.querySelector(".cmw-selection")
      ?.scrollIntoView({ block: "nearest" });
  return (
    <div class="cmw-bar" ref={root}>
      {TABS.map(([showing, title]) => (
        <Button
          class="cmw-action"
          aria-pressed={showing === state.label_view.showing}
          isDisabled={store.isStandalone}
          onClick={() => multilabel.openTab(showing)}
        >
          {title}
        </Button>
      ))}
      {hasSelection && !store.isStandalone && (
        <Button class="cmw-action cmw-samples-link" onClick={scrollToSamples}>
          Go to the samples ↓
        </Button>
      )}
    </div>
  );
}

function LabelHeatmap({ label, isHighlighted }: { label: string; isHighlighted: boolean }) {
  const { model, state, highlight } = useView();
  return (
    <Heatmap
      label={label}
      counts={model.counts}
      highlight={isHighlighted ? highlight.value : NO_HIGHLIGHT}
      hasCaptions={state.label_view.showing === "labels"}
      onSelect={(cell, isAdding) =>
        model.selectCells(cell ? updateSelection(model.selectedCells, cell, isAdding) : [])
      }
    />
  );
}

/** The selected cells and their samples, under both columns. */
function Selection() {
  const { model, state } = useView();
  const multilabel = useMultilabel();
  const { names, selectedCells, counts } = model;
  const [rowAxis, columnAxis] = state.heatmap.axis_names;
  const { selected_counts: selectedCounts } = state.label_view;
  const [tp, fn, fp] = selectedCounts ?? [];
  const headings = selectedCounts
    ? [`The samples with labels: ${tp} matched, ${fn} missed, ${fp} added`]
    : selectedCells.map((cell) => {
        const description = `${rowAxis} ${names[cell[0]]}, ${columnAxis} ${names[cell[1]]}`;
        return `${formatCount(counts.getCount(cell))} ${description}`;
      });
  if (!headings.length) return null;
  return (
    <div class="cmw-selection">
      <Button
        class="cmw-clear"
        aria-label="Clear the selection"
        onClick={() => (selectedCounts ? multilabel.selectCounts(null) : model.selectCells([]))}
      >
        ×
      </Button>
      <div class="cmw-cell-name" aria-live="polite">
        {headings.join("; ")}
      </div>
      <SamplesPanel />
      <SamplesPanel isFullWidth />
    </div>
  );
}

function LabelsTab() {
  const { model, state } = useView();
  const { label_index: openIndex } = state.label_view;
  const { metric } = model.explanation;
  const { average } = useMultilabel().evaluate(metric);
  return (
    <>
      <div class="cmw-label-list">
        <Tabs />
        <LabelTablePanel />
      </div>
      <div class="cmw-side">
        <AverageChoicePanel />
        <LabelAveragePanel />
        <SampleCountsPanel />
        {openIndex !== null && (
          <LabelHeatmap
            label={`The matrix of ${state.labels.names[openIndex]}`}
            isHighlighted={metric.is_per_class}
          />
        )}
        {openIndex === null && average !== "samples" && (
          <p class="cmw-small">Click a label to open its matrix, or a count to list its samples.</p>
        )}
      </div>
    </>
  );
}

function ConfusionsTab() {
  return (
    <>
      <div class="cmw-left">
        <Tabs />
        <LabelHeatmap label="Missed and added labels" isHighlighted={false} />
      </div>
      <div class="cmw-side">
        <p class="cmw-sentence">
          A cell counts the samples in which the row’s label was missed and the column’s was added.
          A sample can be in several cells, so no metric is computed from them.
        </p>
        <LabelConfusionsPanel />
        <ViewportPanel />
      </div>
    </>
  );
}

function MultilabelView() {
  const { state } = useView();
  const multilabel = useMultilabel();
  const { label_index: openIndex, average } = state.label_view;
  return (
    <>
      <MetricsPanel
        formatValue={(metric) => multilabel.evaluate(metric).valueText}
        scope={
          openIndex === null ? `${average} averages` : `label: ${state.labels.names[openIndex]}`
        }
      />
      <MultilabelGroupsPanel />
      <div class="cmw-main cmw-multilabel" data-heatmap-column>
        {state.label_view.showing === "labels" ? <LabelsTab /> : <ConfusionsTab />}
      </div>
      <Selection />
    </>
  );
}

export default defineView(MultilabelView);
