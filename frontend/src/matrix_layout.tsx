import type { ComponentChildren } from "preact";
import { CellFeaturesPanel } from "./panels/cell_features.tsx";
import { ClassesPanel } from "./panels/classes.tsx";
import { ConfusionsPanel } from "./panels/confusions.tsx";
import { ExplanationPanel } from "./panels/explanation.tsx";
import { HeatmapPanel } from "./panels/heatmap.tsx";
import { IntervalPanel } from "./panels/interval.tsx";
import { ReviewPanel } from "./panels/review.tsx";
import { AllErrorsPanel, SamplesPanel } from "./panels/samples.tsx";
import { SelectionPanel } from "./panels/selection.tsx";
import { SettingsPanel } from "./panels/settings.tsx";
import { ViewportPanel } from "./panels/viewport.tsx";
import { useView } from "./state/view.ts";

interface MatrixLayoutProps {
  subtitle?: ComponentChildren;
  /** Panels above the explanation. */
  header?: ComponentChildren;
  /** Describes listed samples that no cell defines. */
  selection?: { heading: string; onClear: () => void };
  /** More panels for the column beside the heatmap. */
  children?: ComponentChildren;
}

/** The heatmap with its explanation beside it: the panels that most views share. */
export function MatrixLayout({ subtitle, header, selection, children }: MatrixLayoutProps) {
  const { panelNames } = useView().store;
  return (
    <div class="cmw-main" data-heatmap-column>
      <div class="cmw-left">
        <ViewportPanel />
        <HeatmapPanel />
        <ClassesPanel />
      </div>
      <div class="cmw-side">
        {header}
        <ExplanationPanel subtitle={subtitle}>
          {panelNames.includes("interval") && <IntervalPanel />}
        </ExplanationPanel>
        <SettingsPanel />
        {children}
        <ConfusionsPanel />
        <AllErrorsPanel />
        <SelectionPanel {...selection}>
          {panelNames.includes("cell_features") && <CellFeaturesPanel />}
          <SamplesPanel />
        </SelectionPanel>
      </div>
      <ReviewPanel />
      <SamplesPanel isFullWidth />
    </div>
  );
}
