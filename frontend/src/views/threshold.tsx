import { defineView } from "../components/define_view.tsx";
import { MatrixLayout } from "../matrix_layout.tsx";
import { CostsPanel } from "../panels/costs.tsx";
import { CurvesPanel } from "../panels/curves.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { ProbabilitiesPanel, ProbabilityTabs, useSubsetProps } from "../panels/probabilities.tsx";
import { ScoresPanel } from "../panels/scores.tsx";
import { ThresholdSearchPanel } from "../panels/threshold.tsx";
import { useView } from "../state/view.ts";

export default defineView(() => {
  const isThresholdShown = useView().state.probabilities.view === "matrix";
  return (
    <>
      <ProbabilityTabs />
      <MetricsPanel />
      {isThresholdShown && (
        <>
          <ScoresPanel />
          <div class="cmw-controls cmw-centered">
            <CostsPanel />
            <ThresholdSearchPanel />
          </div>
        </>
      )}
      <MatrixLayout {...useSubsetProps()} header={<ProbabilitiesPanel />} />
      {isThresholdShown && <CurvesPanel />}
    </>
  );
});
