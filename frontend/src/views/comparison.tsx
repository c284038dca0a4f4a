import { defineView } from "../components/define_view.tsx";
import {
  ComparedCalculation,
  ComparisonHeatmapsPanel,
  useComparison,
  VerdictPanel,
} from "../panels/comparison.tsx";
import { ConfusionsPanel } from "../panels/confusions.tsx";
import { ExplanationPanel } from "../panels/explanation.tsx";
import { HierarchyPanel } from "../panels/hierarchy.tsx";
import { IntervalPanel } from "../panels/interval.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { ModelCurvesPanel, ModelsPanel } from "../panels/models.tsx";
import { AllErrorsPanel, SamplesPanel } from "../panels/samples.tsx";
import { SelectionPanel } from "../panels/selection.tsx";
import { SettingsPanel } from "../panels/settings.tsx";
import { ViewportPanel } from "../panels/viewport.tsx";

function ComparisonView() {
  const { matrices, showSamples, formatValue, selectionProps, samplesCaption } = useComparison();
  return (
    <>
      <MetricsPanel formatValue={formatValue} />
      <ModelsPanel />
      <ViewportPanel />
      <ComparisonHeatmapsPanel matrices={matrices} showSamples={showSamples} />
      <div class="cmw-main">
        <div class="cmw-side">
          <ExplanationPanel calculation={<ComparedCalculation matrices={matrices} />}>
            <IntervalPanel isPaired />
          </ExplanationPanel>
          <SettingsPanel />
          <HierarchyPanel />
        </div>
        <div class="cmw-side">
          <VerdictPanel showSamples={showSamples} />
          <ConfusionsPanel onSelect={(cell) => showSamples("second", [cell])} />
          <AllErrorsPanel />
          <SelectionPanel {...selectionProps}>
            {samplesCaption && <p class="cmw-small">{samplesCaption}</p>}
            <SamplesPanel />
          </SelectionPanel>
        </div>
        <SamplesPanel isFullWidth />
      </div>
      <ModelCurvesPanel />
    </>
  );
}

export default defineView(ComparisonView);
