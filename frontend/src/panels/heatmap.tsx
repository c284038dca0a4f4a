import { Heatmap } from "../components/heatmap/heatmap.tsx";
import { updateSelection } from "../core/counts.ts";
import { useView } from "../state/view.ts";

/** The matrix, with the selected metric's cells highlighted. */
export function HeatmapPanel() {
  const { model, highlight } = useView();
  return (
    <Heatmap
      counts={model.counts}
      highlight={highlight.value}
      onSelect={(cell, isAdding) =>
        model.selectCells(cell ? updateSelection(model.selectedCells, cell, isAdding) : [])
      }
    />
  );
}
