import { useMemo, useState } from "preact/hooks";
import { Button, Pager, SortHeader } from "../components/controls.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { evaluate } from "../core/evaluate.ts";
import { formatCount, formatValue } from "../core/format.ts";
import { createRange } from "../core/numeric.ts";
import type { MatrixModel } from "../state/matrix_model.ts";
import { useView } from "../state/view.ts";
import "./classes.css";

const PAGE_SIZE = 10;
const DEFAULT_METRIC_KEYS = ["precision", "recall", "f1"];
const ROW_AND_COLUMN = [1, 1, 1, 0, 0];

interface Column {
  title: string;
  /** A first click sorts the worst classes, or the largest, to the top. */
  startsDescending: boolean;
  compare: (first: number, second: number) => number;
  format?: (classIndex: number) => string;
}

function buildColumns({ names, counts, metrics, explanation }: MatrixModel): Column[] {
  const collator = new Intl.Collator("en", { numeric: true });
  const defaultMetrics = DEFAULT_METRIC_KEYS.flatMap((key) => metrics.filter((x) => x.key === key));
  const selected = explanation.metric.is_per_class ? [explanation.metric] : [];
  const metricColumns = [...new Set([...defaultMetrics, ...selected])].map((metric): Column => {
    const startsDescending = metric.higher_is_better === false;
    const { expression } = metric.templates.none;
    const values = names.map((_, classIndex) => evaluate(expression, counts, classIndex));
    // A class with samples but no value was never predicted, which sorts as worst.
    const worst = startsDescending ? Infinity : -Infinity;
    const keys = values.map((value, index) =>
      Number.isNaN(value) ? (counts.getRowTotal(index) ? worst : -worst) : value,
    );
    return {
      title: metric.title,
      startsDescending,
      compare: (first, second) => keys[first] - keys[second] || 0,
      format: (classIndex) => formatValue(values[classIndex]),
    };
  });
  return [
    {
      title: "Class",
      startsDescending: false,
      compare: (first, second) => collator.compare(names[first], names[second]),
    },
    {
      title: "Support",
      startsDescending: true,
      compare: (first, second) => counts.getRowTotal(first) - counts.getRowTotal(second),
      format: (classIndex) => formatCount(counts.getRowTotal(classIndex)),
    },
    ...metricColumns,
  ];
}

function ClassTable() {
  const view = useView();
  const { model, state } = view;
  const { names, counts, explanation, positiveIndex } = model;
  const [sorting, setSorting] = useState({ title: "", isDescending: false });
  // A page that the user chose applies until the positive class changes.
  const [paging, setPaging] = useState({ pageIndex: 0, positiveIndex: -1 });
  const columns = useMemo(() => buildColumns(model), [names, counts, explanation.metric]);
  const order = useMemo(() => {
    const compare = columns.find(({ title }) => title === sorting.title)?.compare ?? (() => 0);
    return createRange(names.length).sort(
      (a, b) => compare(a, b) * (sorting.isDescending ? -1 : 1),
    );
  }, [columns, sorting]);
  const isPageValid =
    paging.positiveIndex === positiveIndex && paging.pageIndex * PAGE_SIZE < names.length;
  const pageIndex = isPageValid
    ? paging.pageIndex
    : Math.floor(order.indexOf(positiveIndex) / PAGE_SIZE);
  const setPageIndex = (pageIndex: number) => setPaging({ pageIndex, positiveIndex });
  return (
    <div {...useRovingFocus()}>
      <div class="cmw-scroll">
        <table class="cmw-classes">
          <thead>
            <tr>
              {columns.map(({ title, startsDescending }) => {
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
              })}
            </tr>
          </thead>
          <tbody>
            {order.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE).map((classIndex) => (
              <tr
                aria-current={classIndex === positiveIndex || undefined}
                data-spotlight={view.hoveredCell.value?.[0] === classIndex || undefined}
                {...view.createHoverHandlers(() => ({
                  term: { coefficients: ROW_AND_COLUMN, classIndex },
                }))}
              >
                <th scope="row">
                  <Button
                    isDisabled={state.classes.is_positive_class_fixed}
                    onClick={() => {
                      model.setPositiveClass(classIndex);
                      model.revealCell([classIndex, classIndex]);
                    }}
                  >
                    {names[classIndex]}
                  </Button>
                </th>
                {columns.map(({ format }) => format && <td>{format(classIndex)}</td>)}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager
        page={{ index: pageIndex, size: PAGE_SIZE, item_count: names.length }}
        itemName="classes"
        onChange={setPageIndex}
      />
    </div>
  );
}

/** Each class's metrics. Hovering over a row highlights its cells, and a click makes it positive. */
export function ClassesPanel() {
  if (useView().model.names.length <= 2) return null;
  return (
    <Disclosure summary="Classes">
      <ClassTable />
    </Disclosure>
  );
}
