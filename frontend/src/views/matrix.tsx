import { defineView } from "../components/define_view.tsx";
import { MatrixLayout } from "../matrix_layout.tsx";
import { EditingPanel } from "../panels/editing.tsx";
import { HierarchyPanel } from "../panels/hierarchy.tsx";
import { LabelIssuesPanel } from "../panels/label_issues.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { ProbabilitiesPanel, ProbabilityTabs, useSubsetProps } from "../panels/probabilities.tsx";
import { SlicesPanel, useSliceProps } from "../panels/slices.tsx";

export default defineView(() => (
  <>
    <MetricsPanel />
    <MatrixLayout
      {...useSliceProps(useSubsetProps())}
      header={
        <>
          <ProbabilityTabs />
          <ProbabilitiesPanel />
        </>
      }
    >
      <EditingPanel />
      <HierarchyPanel />
      <SlicesPanel />
      <LabelIssuesPanel />
    </MatrixLayout>
  </>
));
