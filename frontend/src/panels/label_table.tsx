import { useMemo, useState } from "preact/hooks";
import { Button, Pager, SortHeader } from "../components/controls.tsx";
import { RegionCells } from "../components/region_cells.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { getRoleCell, ROLES } from "../core/counts.ts";
import { evaluate } from "../core/evaluate.ts";
import { formatCount, formatValue } from "../core/format.ts";
import { POSITIVE_INDEX, toOneVsRestCounts } from "../core/label_averages.ts";
import { createRange } from "../core/numeric.ts";
import type { MetricDefinition, RegionArrays } from "../protocol.ts";
import { useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";

const PAGE_SIZE = 14;
const DEFAULT_METRIC_KEYS = ["precision", "recall", "f1"];

interface Column {
  title: string;
  /** A first click sorts the worst labels, or the largest counts, to the top. */
  startsDescending: boolean;
  compare: (first: number, second: number) => number;
  format?: (labelIndex: number) => string;
}

function buildColumns(
  names: string[],
  regions: RegionArrays,
  metrics: MetricDefinition[],
  fill: number | null,
): Column[] {
  const collator = new Intl.Collator("en", { numeric: true });
  const counts = toOneVsRestCounts(regions);
  const metricColumns = metrics.map((metric): Column => {
    const startsDescending = metric.higher_is_better === false;
    const values = names
      .map((_, index) => evaluate(metric.templates.none.expression, counts, index))
      .map((value) => (Number.isNaN(value) ? (fill ?? value) : value));
    // A label with samples but no value was never predicted, which sorts as worst.
    const worst = startsDescending ? Infinity : -Infinity;
    const keys = values.map((value, index) =>
      Number.isNaN(value) ? (counts.getRowTotal(index) ? worst : -worst) : value,
    );
    return {
      title: metric.title,
      startsDescending,
      compare: (first, second) => keys[first] - keys[second] || 0,
      format: (index) => (metric.is_cost ? formatCount : formatValue)(values[index]),
    };
  });
  return [
    {
      title: "Label",
      startsDescending: false,
      compare: (first, second) => collator.compare(names[first], names[second]),
    },
    ...ROLES.map((role) => ({
      title: role.toUpperCase(),
      startsDescending: true,
      compare: (first: number, second: number) => regions[role][first] - regions[role][second],
    })),
    ...metricColumns,
  ];
}

/** Each label's counts and metrics. A click on a name opens its matrix, and on a count its samples. */
export function LabelTablePanel() {
  const { model, state, highlight } = useView();
  const multilabel = useMultilabel();
  const { names, regions, background_indices } = state.labels;
  const { label_index: openIndex, zero_division: fill } = state.label_view;
  const { metric } = model.explanation;
  const [query, setQuery] = useState("");
  const [sorting, setSorting] = useState({ title: "", isDescending: false });
  // A page that the user chose applies until another label is opened.
  const [paging, setPaging] = useState({ pageIndex: 0, openIndex: null as number | null });
  const columns = useMemo(() => {
    const defaults = DEFAULT_METRIC_KEYS.flatMap((x) => model.metrics.filter((y) => y.key === x));
    const isExtra = metric.is_per_class && !defaults.includes(metric);
    return buildColumns(names, regions, defaults.with(2, isExtra ? metric : defaults[2]), fill);
  }, [names, regions, metric, fill]);
  const order = useMemo(() => {
    const compare = columns.find(({ title }) => title === sorting.title)?.compare ?? (() => 0);
    return createRange(names.length)
      .filter((index) => names[index].toLowerCase().includes(query.toLowerCase()))
      .sort((a, b) => compare(a, b) * (sorting.isDescending ? -1 : 1));
  }, [columns, sorting, query]);
  const openPosition = openIndex === paging.openIndex ? -1 : order.indexOf(openIndex ?? -1);
  const chosenPage = paging.pageIndex * PAGE_SIZE < order.length ? paging.pageIndex : 0;
  const pageIndex = openPosition < 0 ? chosenPage : Math.floor(openPosition / PAGE_SIZE);
  const setPageIndex = (pageIndex: number) => setPaging({ pageIndex, openIndex });

  const { average, mean } = multilabel.evaluate(metric);
  const meanRows = new Set(mean?.terms.map(({ rowIndex }) => rowIndex));
  function isUsed(index: number): boolean {
    if (average === null) return index === openIndex;
    if (average === "micro") return !background_indices.includes(index);
    return average !== "samples" && meanRows.has(index);
  }

  function renderHeader({ title, startsDescending }: Column) {
    const isDescending = title === sorting.title ? sorting.isDescending : undefined;
    function handleClick() {
      setSorting({ title, isDescending: !(isDescending ?? !startsDescending) });
      setPageIndex(0);
    }
    return (
      <SortHeader isDescending={isDescending} onClick={handleClick}>
        {title}
      </SortHeader>
    );
  }

  function renderRow(index: number) {
    const isOpen = index === openIndex;
    return (
      <tr aria-current={isOpen || undefined}>
        <th scope="row">
          <Button
            title={names[index]}
            aria-pressed={isOpen}
            onClick={() =>
              isOpen
                ? multilabel.setAverage(state.label_view.average)
                : multilabel.openLabel(index, [])
            }
          >
            {names[index]}
          </Button>
        </th>
        <RegionCells
          regions={regions}
          rowIndex={index}
          rowName={names[index]}
          marks={isUsed(index) ? highlight.value : null}
          onSelect={(role) => multilabel.openLabel(index, [getRoleCell(role, POSITIVE_INDEX)])}
        />
        {columns.map(({ format }) => format && <td>{format(index)}</td>)}
      </tr>
    );
  }

  return (
    <div>
      <div class="cmw-scroll" {...useRovingFocus()}>
        <table class="cmw-regions" aria-label="Labels">
          <thead>
            <tr>{columns.map(renderHeader)}</tr>
          </thead>
          <tbody>
            {order.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE).map(renderRow)}
          </tbody>
        </table>
      </div>
      {names.length > PAGE_SIZE && (
        <div class="cmw-bar">
          <input
            type="search"
            placeholder="Find a label"
            aria-label="Find a label"
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          />
          {order.length ? (
            <Pager
              page={{ index: pageIndex, size: PAGE_SIZE, item_count: order.length }}
              itemName="labels"
              onChange={setPageIndex}
            />
          ) : (
            <span class="cmw-small">No label has that name.</span>
          )}
        </div>
      )}
    </div>
  );
}
