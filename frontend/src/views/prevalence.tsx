import { defineView } from "../components/define_view.tsx";
import { MatrixLayout } from "../matrix_layout.tsx";
import { MetricsPanel } from "../panels/metrics.tsx";
import { PrevalencePanel } from "../panels/prevalence.tsx";

export default defineView(() => (
  <>
    <MetricsPanel />
    <PrevalencePanel />
    <MatrixLayout />
  </>
));
