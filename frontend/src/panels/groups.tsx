import { useMemo } from "preact/hooks";
import { AxisTicks } from "../components/axis_ticks.tsx";
import { Button, Pager, Select, SortHeader } from "../components/controls.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { computeBinomialInterval } from "../core/binomial.ts";
import { formatCount, formatValue } from "../core/format.ts";
import { computeTicks, scaleToUnit } from "../core/numeric.ts";
import type { CellArrays, GroupEstimateText, GroupSortKey, MetricDefinition } from "../protocol.ts";
import { useView, type View } from "../state/view.ts";
import "./groups.css";

const COLUMNS: [GroupSortKey, string][] = [
  ["group", "Group"],
  ["size", "Size"],
  ["value", "Value"],
];

interface Estimate {
  value?: number;
  bounds?: number[] | null;
  intervalText?: string;
  columnValues?: number[];
}

interface GroupsPanelProps {
  /** The rows' cells, where known, while the payload's own are out of date. */
  pendingCells?: (CellArrays | undefined)[];
  /** Whether other panels need Python to show another group. */
  needsKernelToSelect?: boolean;
}

function useColumnMetrics(): MetricDefinition[] {
  const { model, state } = useView();
  return state.groups.column_keys.flatMap((key) => model.metrics.filter((x) => x.key === key));
}

/** Return Python's estimates if they are current, or else those that the cells give. */
function useEstimates(pendingCells: GroupsPanelProps["pendingCells"]): Estimate[] {
  const { model, store, state } = useView();
  const { rows } = state.groups;
  const rowCells = pendingCells ?? state.groups.row_cells;
  const rowCounts = useMemo(
    () => rowCells?.map((cells) => cells && model.createCounts(cells)),
    [rowCells],
  );
  const columnMetrics = useColumnMetrics();
  const isCurrent = model.isQueryConfirmed && !pendingCells;
  return rows.map((row, index) => {
    const counts = rowCounts?.[index];
    const columnValues =
      isCurrent && store.isConfirmed("groups", "column_keys")
        ? row.column_values.map(Number)
        : counts && columnMetrics.map((metric) => model.explain(metric, counts).value);
    if (isCurrent) {
      return {
        value: +row.value,
        bounds: row.interval?.map(Number),
        intervalText: row.interval_text,
        columnValues,
      };
    }
    if (!counts) return {};
    const { value, template, positiveIndex } = model.explain(model.explanation.metric, counts);
    const bounds = row.is_binomial
      ? computeBinomialInterval(template.expression, counts, positiveIndex)
      : null;
    return { value, bounds, intervalText: bounds?.map(formatValue).join(" to "), columnValues };
  });
}

function setColumns({ store }: View, keys: string[]): void {
  store.dispatch({ type: "set_group_columns", keys }, { groups: { column_keys: keys } });
}

/** The menus of the reference group and of the metrics to list. */
function GroupControls() {
  const view = useView();
  const { model, store, state } = view;
  const { rows, reference, column_keys: columnKeys } = state.groups;
  const candidates = new Map(
    rows.filter((row) => row.is_named).map((row) => [row.group_index, row.name]),
  );
  if (reference) candidates.set(reference.group_index, reference.name);
  const unlisted = model.metrics.filter(({ key }) => !columnKeys.includes(key));
  function setReference(group_index: number | null) {
    const next =
      group_index === null ? null : { group_index, name: candidates.get(group_index) ?? "" };
    store.dispatch({ type: "set_group_reference", group_index }, { groups: { reference: next } });
  }
  return (
    <>
      <Select<number | null>
        label="Reference"
        value={reference?.group_index ?? null}
        options={[[null, "none"], ...candidates]}
        isDisabled={store.isStandalone}
        onChange={setReference}
      />
      <Select
        label="Add column"
        value=""
        options={[["", "metric…"], ...unlisted.map(({ key, title }) => [key, title] as const)]}
        onChange={(key) => setColumns(view, [...columnKeys, key])}
      />
    </>
  );
}

function GapCell({ estimate }: { estimate: GroupEstimateText }) {
  return (
    <td class="cmw-group-number cmw-group-gap" title={estimate.reason ?? undefined}>
      {estimate.value} <span class="cmw-small">{estimate.interval || "no interval"}</span>
    </td>
  );
}

/** The selected metric for each group, with its size and interval. A click selects the group. */
export function GroupsPanel({ pendingCells, needsKernelToSelect }: GroupsPanelProps) {
  const view = useView();
  const { model, store, state } = view;
  const { reference, column_keys: columnKeys } = state.groups;
  const columnMetrics = useColumnMetrics();
  const isCurrent = model.isQueryConfirmed && !pendingCells;
  const isSelectionDisabled = needsKernelToSelect && store.isStandalone;
  const { rows, page, sort_key, is_descending, selected_index, value_range } = state.groups;
  const { template, scope } = model.explanation;
  const estimates = useEstimates(pendingCells);
  const numbers = isCurrent
    ? value_range
    : estimates
        .flatMap(({ value = NaN, bounds }) => [value, ...(bounds ?? [])])
        .filter(Number.isFinite);
  const ticks = numbers.length
    ? computeTicks(Math.min(...numbers), Math.max(...numbers), 6)
    : [0, 1];
  const limits = [ticks[0], ticks[ticks.length - 1]];
  const getPosition = (value: number) => 100 * scaleToUnit(value, limits);

  function selectGroup(rowIndex: number) {
    const { group_index, name, is_binomial } = rows[rowIndex];
    if (isSelectionDisabled) return;
    const cells = needsKernelToSelect ? undefined : state.groups.row_cells?.[rowIndex];
    store.dispatch(
      { type: "set_group", group_index },
      cells && {
        groups: { selected_index: group_index, selected_name: name },
        counts: { cells, is_binomial },
      },
    );
  }

  function renderHeader([key, title]: [GroupSortKey, string]) {
    const action = {
      type: "set_group_sorting",
      sort_key: key,
      is_descending: key === sort_key ? !is_descending : key === "size",
    } as const;
    return (
      <SortHeader
        isDescending={key === sort_key ? is_descending : undefined}
        isDisabled={store.isStandalone}
        onClick={() => store.dispatch(action)}
      >
        {title}
      </SortHeader>
    );
  }

  function renderGap({ group_index, gap }: (typeof rows)[number]) {
    const isReference = group_index === reference?.group_index;
    if (gap && isCurrent && store.isConfirmed("groups", "reference")) {
      return [<GapCell estimate={gap.difference} />, <GapCell estimate={gap.ratio} />];
    }
    return (
      <td colSpan={2} class="cmw-group-number cmw-group-gap">
        {isReference ? (
          "reference"
        ) : (
          <KernelPlaceholder subject="The gap" progressText="Computing…" />
        )}
      </td>
    );
  }

  function renderColumnHeader({ key, title }: MetricDefinition) {
    return (
      <th scope="col" class="cmw-group-number">
        {title}{" "}
        <Button
          aria-label={`Remove the column ${title}`}
          onClick={() =>
            setColumns(
              view,
              columnKeys.filter((other) => other !== key),
            )
          }
        >
          ×
        </Button>
      </th>
    );
  }

  function renderColumnValue({ key, title }: MetricDefinition, name: string, value?: number) {
    const text = value === undefined ? "…" : formatValue(value);
    return (
      <td class="cmw-group-number">
        <Button
          aria-label={`${title} of ${name}: ${text}`}
          onClick={() =>
            store.dispatch({ type: "set_metric", key }, { settings: { metric_key: key } })
          }
        >
          {text}
        </Button>
      </td>
    );
  }

  function renderEstimate({ value = NaN, bounds }: Estimate) {
    const [low, high] = bounds?.map(getPosition) ?? [];
    const isClipped = bounds && (bounds[0] < limits[0] || bounds[1] > limits[1]);
    return (
      <div class="cmw-track">
        {bounds && (
          <span
            class="cmw-whisker"
            data-clipped={isClipped || undefined}
            style={{ left: `${low}%`, width: `${high - low}%` }}
          />
        )}
        {!Number.isNaN(value) && (
          <span class="cmw-dot" style={{ left: `${getPosition(value)}%` }} />
        )}
      </div>
    );
  }

  return (
    <div
      class="cmw-groups"
      data-wide={reference || columnKeys.length ? "" : undefined}
      {...useRovingFocus()}
    >
      <div class="cmw-controls">
        <div class="cmw-chart-title">{`${template.title} ${scope}`.trim()} by group</div>
        <GroupControls />
      </div>
      <div class="cmw-groups-scroll">
        <table>
          <thead>
            <tr>
              {COLUMNS.map(renderHeader)}
              <td>
                <AxisTicks limits={limits} />
              </td>
              <th scope="col">95% interval</th>
              {reference &&
                ["Difference", "Ratio"].map((title) => (
                  <th scope="col" class="cmw-group-number">
                    {title}
                  </th>
                ))}
              {columnMetrics.map(renderColumnHeader)}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ group_index, name, size, is_small }, index) => {
              const { value, intervalText, columnValues } = estimates[index];
              return (
                <tr onClick={() => selectGroup(index)}>
                  <th scope="row">
                    <button
                      type="button"
                      aria-label={`Group ${name}, n = ${formatCount(size)}${is_small ? ", small" : ""}`}
                      aria-disabled={isSelectionDisabled || undefined}
                      aria-pressed={group_index === selected_index}
                    >
                      <i>{name}</i>
                      {is_small && " *"}
                    </button>
                  </th>
                  <td>{formatCount(size)}</td>
                  <td>
                    <b>{value === undefined ? "…" : formatValue(value)}</b>
                  </td>
                  <td>{renderEstimate(estimates[index])}</td>
                  <td class="cmw-small">
                    {intervalText ?? <KernelPlaceholder subject="It" progressText="Resampling…" />}
                  </td>
                  {reference && renderGap(rows[index])}
                  {columnMetrics.map((metric, column) =>
                    renderColumnValue(metric, name, columnValues?.[column]),
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {state.groups.note && <div class="cmw-small">{state.groups.note}</div>}
      {page.item_count > page.size && (
        <Pager
          page={page}
          itemName="groups"
          isDisabled={store.isStandalone}
          onChange={(index) =>
            store.dispatch(
              { type: "set_group_page", page_index: index },
              { groups: { page: { ...page, index } } },
            )
          }
        />
      )}
    </div>
  );
}

export function SelectedGroupName() {
  return <>Group {useView().state.groups.selected_name}</>;
}
