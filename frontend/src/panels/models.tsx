import { useComputed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Select } from "../components/controls.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { PlotFrame } from "../components/plot_frame.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { formatSigned, formatValue } from "../core/format.ts";
import type { ModelCurve, PairSummary } from "../protocol.ts";
import type { Patch } from "../state/store.ts";
import { useView } from "../state/view.ts";
import "./curves.css";
import "./models.css";

const COLORS = [
  "#3b82c4",
  "#e07b1a",
  "#2ca02c",
  "#d6453d",
  "#9467bd",
  "#17a5b5",
  "#c95fb0",
  "#888",
];

/** Return each model's value: Python's if it is current, or else the one that its cells give. */
function useValues(): (number | undefined)[] {
  const { model, state } = useView();
  const { estimates, cells } = state.models;
  const matrices = useMemo(() => cells?.map((each) => model.createCounts(each)), [cells]);
  return estimates.map(({ value }, index) => {
    if (model.isQueryConfirmed) return +value;
    return matrices && model.explain(model.explanation.metric, matrices[index]).value;
  });
}

/** Three or more models by rank, with the grid of their paired tests. A click selects a pair. */
export function ModelsPanel() {
  const { model, store, state } = useView();
  const { names, pair, estimates, cells, summaries, test_method } = state.models;
  const values = useValues();
  const rovingFocus = useRovingFocus();
  if (names.length < 3) return null;

  const { metric, template, scope } = model.explanation;
  const getSortKey = (index: number) => {
    const value = values[index] ?? NaN;
    if (Number.isNaN(value)) return Infinity;
    return metric.higher_is_better === false ? value : -value;
  };
  const order = names.map((_, index) => index).sort((a, b) => getSortKey(a) - getSortKey(b) || 0);
  const columns = summaries.length ? order.slice(1) : [];
  const findSummary = (first: number, second: number) =>
    summaries.find(({ pair }) => pair[0] === first && pair[1] === second);

  function selectPair(first: number, second: number) {
    const summary = findSummary(first, second);
    const patch: Patch = { models: { pair: [first, second] } };
    if (summary && cells) {
      const { verdict, fixed_count, broken_count } = summary;
      const model_names = [names[first], names[second]];
      patch.comparison = {
        model_names,
        first_cells: cells[first],
        verdict,
        fixed_count,
        broken_count,
      };
      patch.counts = { cells: cells[second] };
    }
    store.dispatch({ type: "set_pair", pair: [first, second] }, patch);
  }

  function renderTest(higher: number, lower: number) {
    const [first, second] = [Math.min(higher, lower), Math.max(higher, lower)];
    const { evidence, is_significant } = findSummary(first, second) as PairSummary;
    const difference = (values[higher] ?? NaN) - (values[lower] ?? NaN);
    const isSignificant = model.isQueryConfirmed && is_significant;
    const text = `${formatSigned(difference, formatValue)}${isSignificant ? " *" : ""}`;
    return (
      <button
        type="button"
        aria-label={`${names[higher]} against ${names[lower]}: ${text}`}
        aria-pressed={pair.includes(higher) && pair.includes(lower)}
        data-significant={isSignificant || undefined}
        // A saved page embeds the samples of one pair only.
        disabled={Boolean(state.samples.embedded)}
        onClick={() => selectPair(first, second)}
      >
        {text}
        <span class="cmw-small">{model.isQueryConfirmed ? evidence : "…"}</span>
      </button>
    );
  }

  const renderSelect = (label: string, position: number) => (
    <Select
      label={label}
      value={pair[position]}
      options={names.map((name, index) => [index, name] as const)}
      isDisabled={store.isStandalone}
      onChange={(index) => {
        const other = index === pair[1 - position] ? pair[position] : pair[1 - position];
        selectPair(...((position ? [other, index] : [index, other]) as [number, number]));
      }}
    />
  );

  return (
    <div class="cmw-models">
      <div class="cmw-chart-title">{`${template.title} ${scope}`.trim()} by model</div>
      <div class="cmw-models-table" {...rovingFocus}>
        <table>
          <thead>
            <tr>
              <th scope="col">Model</th>
              <th scope="col">Value</th>
              <th scope="col">95% interval</th>
              {columns.map((index) => (
                <th scope="col">minus {names[index]}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {order.map((index, rank) => (
              <tr>
                <th scope="row">{names[index]}</th>
                <td>
                  <b>{values[index] === undefined ? "…" : formatValue(values[index])}</b>
                </td>
                <td class="cmw-small">
                  {model.isQueryConfirmed ? (
                    estimates[index].interval_text
                  ) : (
                    <KernelPlaceholder subject="It" progressText="Resampling…" />
                  )}
                </td>
                {columns.map((other, column) => (
                  <td>{column >= rank && renderTest(index, other)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="cmw-bar">
        {renderSelect("Compare", 0)}
        {renderSelect("with", 1)}
        {model.isQueryConfirmed && test_method && (
          <span class="cmw-small">* marks a significant difference. {test_method}</span>
        )}
      </div>
    </div>
  );
}

function OverlaidCurves(props: { curves: ModelCurve[]; xLabel: string; yLabel: string }) {
  const { curves, xLabel, yLabel } = props;
  const { names } = useView().state.models;
  const isStepped = xLabel === "recall";
  const getPath = ({ x, y }: ModelCurve) =>
    x
      .map((value, index) => {
        if (!index) return `M${value} ${1 - y[index]}`;
        return isStepped ? `H${value}V${1 - y[index]}` : `L${value} ${1 - y[index]}`;
      })
      .join("");
  return (
    <div>
      <PlotFrame
        title={curves[0].title.split(", ")[0]}
        xLabel={xLabel}
        yLabel={yLabel}
        xLimits={[0, 1]}
        yLimits={[0, 1]}
      >
        <div class="cmw-curve-plot" role="img" aria-label={`${yLabel} against ${xLabel}`}>
          <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            {curves.map((curve, index) => (
              <path d={getPath(curve)} style={{ stroke: COLORS[index % COLORS.length] }} />
            ))}
          </svg>
        </div>
      </PlotFrame>
      <div class="cmw-curve-legend cmw-small">
        {curves.map(({ title }, index) => (
          <span style={{ borderColor: COLORS[index % COLORS.length] }}>
            {`${names[index]}: ${title.split(", ")[1]}`}
          </span>
        ))}
      </div>
    </div>
  );
}

function ModelCurves() {
  const { store } = useView();
  const message = useComputed(() => store.messages.value.models).value;
  useEffect(() => store.dispatch({ type: "request_curves" }), []);
  if (!message) return <KernelPlaceholder subject="A curve" progressText="Sorting the scores…" />;
  if (message.error) return <p class="cmw-small">{message.error}</p>;
  return (
    <div class="cmw-curves">
      <OverlaidCurves curves={message.roc} xLabel="false positive rate" yLabel="recall" />
      <OverlaidCurves curves={message.pr} xLabel="recall" yLabel="precision" />
    </div>
  );
}

/** Every model's ROC and precision–recall curve for the positive class, if they have scores. */
export function ModelCurvesPanel() {
  const { model, state } = useView();
  if (!state.models.has_scores) return null;
  return (
    <Disclosure summary={`Curves for “${state.classes.names[model.positiveIndex]}”`}>
      <ModelCurves />
    </Disclosure>
  );
}
