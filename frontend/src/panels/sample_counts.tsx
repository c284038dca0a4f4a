import { useState } from "preact/hooks";
import { Button, Pager } from "../components/controls.tsx";
import { RegionCells, type RegionMarks } from "../components/region_cells.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { ROLES } from "../core/counts.ts";
import { formatCount, formatValue } from "../core/format.ts";
import { createRange } from "../core/numeric.ts";
import { useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";

const PAGE_SIZE = 5;

/** The terms of a mean over samples: the samples that have the same numbers of labels. */
export function SampleCountsPanel() {
  const { model, state, highlight } = useView();
  const multilabel = useMultilabel();
  const [chosenPage, setPageIndex] = useState(0);
  const focusProps = useRovingFocus();
  const { metric } = model.explanation;
  const { average, mean } = multilabel.evaluate(metric);
  if (average !== "samples" || !mean) return null;
  const { sample_regions: regions, sample_weights: weights } = state.labels;
  const pageIndex = chosenPage * PAGE_SIZE < weights.length ? chosenPage : 0;
  const values = new Map(mean.terms.map(({ rowIndex, value }) => [rowIndex, value]));

  function renderRow(index: number) {
    const counts = [regions.tp[index], regions.fn[index], regions.fp[index]];
    const isSelected = String(counts) === String(state.label_view.selected_counts);
    const value = values.get(index);
    const matchMarks: RegionMarks = { numerator: () => value ?? 0, denominator: () => 1 };
    const marks = metric.is_per_class ? highlight.value : matchMarks;
    const valueText = metric.is_per_class ? formatValue(value ?? NaN) : value ? "yes" : "no";
    return (
      <tr
        aria-current={isSelected || undefined}
        onClick={() => multilabel.selectCounts(isSelected ? null : counts)}
      >
        <th scope="row">
          <Button aria-pressed={isSelected} onClick={() => {}}>
            {formatCount(weights[index])}
          </Button>
        </th>
        <RegionCells
          regions={regions}
          rowIndex={index}
          rowName="each sample"
          marks={value === undefined ? null : marks}
        />
        <td>{value === undefined ? "left out" : valueText}</td>
      </tr>
    );
  }

  const titles = ["Samples", ...ROLES.map((role) => role.toUpperCase())];
  const rowIndices = createRange(weights.length);
  return (
    <div {...focusProps}>
      <div class="cmw-small">Samples by their numbers of labels. Click a row to list them.</div>
      <table class="cmw-regions" aria-label="Samples by their numbers of labels">
        <thead>
          <tr>
            {[...titles, metric.is_per_class ? metric.title : "Exact"].map((title) => (
              <th scope="col">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rowIndices.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE).map(renderRow)}
        </tbody>
      </table>
      <Pager
        page={{ index: pageIndex, size: PAGE_SIZE, item_count: weights.length }}
        itemName="rows"
        onChange={setPageIndex}
      />
    </div>
  );
}
