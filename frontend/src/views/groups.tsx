import { defineView } from "../components/define_view.tsx";
import { MatrixLayout } from "../matrix_layout.tsx";
import { GroupsPanel, SelectedGroupName } from "../panels/groups.tsx";
import { HierarchyPanel } from "../panels/hierarchy.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";

export default defineView(() => (
  <>
    <MetricsPanel />
    <GroupsPanel />
    <MatrixLayout subtitle={<SelectedGroupName />}>
      <HierarchyPanel />
    </MatrixLayout>
  </>
));
