import { defineView } from "../components/define_view.tsx";
import { MatrixLayout } from "../matrix_layout.tsx";
import { CostsPanel } from "../panels/costs.tsx";
import { CurvesPanel } from "../panels/curves.tsx";
import { usePendingGroupCells } from "../panels/group_scores.ts";
import { GroupsPanel, SelectedGroupName } from "../panels/groups.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { ScoresPanel } from "../panels/scores.tsx";
import { ThresholdSearchPanel } from "../panels/threshold.tsx";

function GroupsAtThreshold() {
  return <GroupsPanel pendingCells={usePendingGroupCells()} needsKernelToSelect />;
}

export default defineView(() => (
  <>
    <MetricsPanel />
    <div class="cmw-chart-title cmw-group-scores-title">
      <SelectedGroupName />: its scores, at the threshold of all groups
    </div>
    <ScoresPanel />
    <GroupsAtThreshold />
    <div class="cmw-controls cmw-centered">
      <CostsPanel />
      <ThresholdSearchPanel scope={<SelectedGroupName />} />
    </div>
    <MatrixLayout subtitle={<SelectedGroupName />} />
    <CurvesPanel />
  </>
));
