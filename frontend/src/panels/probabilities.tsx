import { useMemo } from "preact/hooks";
import { Button, Checkbox, Select } from "../components/controls.tsx";
import { createDragHandlers } from "../components/drag.ts";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { NumberField } from "../components/number_field.tsx";
import { PlotFrame } from "../components/plot_frame.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { accumulateRisks, sumBins } from "../core/binned_cells.ts";
import { formatCount, formatPercent, formatValue } from "../core/format.ts";
import { computeTicks, findMinIndex, scaleToUnit, sum } from "../core/numeric.ts";
import type { CutoffData, ProbabilityView, ReliabilityBin, ReliabilityData } from "../protocol.ts";
import { useView, type View } from "../state/view.ts";
import "./probabilities.css";

const VIEW_NAMES: Record<ProbabilityView, string> = {
  matrix: "Matrix",
  calibration: "Calibration",
  abstention: "Abstaining",
};
/** With more bins than this, their sizes do not fit under the diagram. */
const MAX_LABELED_BIN_COUNT = 20;
const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact" });

const toPercent = (proportion: number) => `${100 * proportion}%`;

/** Open a view, or the open one again, on all samples. */
function openView({ store, state }: View, view: ProbabilityView): void {
  const binned = (state.probabilities.reliability ?? state.probabilities.cutoffs)?.cells;
  const subset = { bin_index: null, cutoff: 0, counted_cutoff: 0, show_abstained: false };
  store.dispatch(
    { type: "set_view", view },
    { probabilities: { view, ...subset }, ...(binned && { counts: { cells: sumBins(binned) } }) },
  );
}

function selectBin({ store, state }: View, binIndex: number | null): void {
  const binned = (state.probabilities.reliability as ReliabilityData).cells;
  const cells = binIndex === null ? sumBins(binned) : sumBins(binned, binIndex, binIndex + 1);
  store.dispatch(
    { type: "set_bin", bin_index: binIndex },
    { probabilities: { bin_index: binIndex }, counts: { cells } },
  );
}

/** Set the cutoff. Until Python answers, the counts are those at the nearest round one. */
function setCutoff({ store, state }: View, cutoff: number, showAbstained: boolean): void {
  const { cutoffs, cells: binned } = state.probabilities.cutoffs as CutoffData;
  const index = findMinIndex(cutoffs, (round) => Math.abs(round - cutoff));
  store.dispatch(
    { type: "set_cutoff", cutoff, show_abstained: showAbstained },
    {
      probabilities: { cutoff, counted_cutoff: cutoffs[index], show_abstained: showAbstained },
      counts: { cells: showAbstained ? sumBins(binned, 0, index) : sumBins(binned, index) },
    },
  );
}

function getCoverage({ model, state }: View): number {
  const { show_abstained, source_total, source_abstained_total } = state.probabilities;
  const accepted = show_abstained ? source_total - model.counts.total : model.counts.total;
  // Weights are summed in another order than in Python.
  return +(accepted / (source_total + source_abstained_total)).toFixed(12);
}

function describeBin(bin: ReliabilityBin, { axis_labels, level }: ReliabilityData): string {
  const interval =
    bin.interval &&
    `, ${formatPercent(level)} interval ${bin.interval.map(formatValue).join(" to ")}`;
  return (
    `${bin.edges.join("–")}: size ${formatCount(bin.size)}, mean ${bin.mean_probability.toFixed(2)}` +
    `, ${axis_labels[1]} ${formatValue(bin.frequency)}${interval ?? ""}`
  );
}

function ReliabilityDiagram({ data }: { data: ReliabilityData }) {
  const view = useView();
  const { model, store, state } = view;
  const listProps = useRovingFocus();
  const { bins, axis_labels: axisLabels } = data;
  const selected = bins.find((bin) => bin.bin_index === state.probabilities.bin_index);
  const maxSize = Math.max(...bins.map(({ size }) => size));
  const line = bins.map((bin) => `${bin.mean_probability} ${1 - bin.frequency}`).join("L");
  const intervals = bins.map(({ mean_probability: x, interval }) =>
    interval ? `M${x} ${1 - interval[0]}V${1 - interval[1]}` : "",
  );
  return (
    <>
      <div class="cmw-bar">
        <Select
          label="Probability of"
          value={data.class_index}
          options={data.class_options.map((index) => [
            index,
            index === null ? "the top label" : model.names[index],
          ])}
          isDisabled={store.isStandalone}
          onChange={(class_index) =>
            store.dispatch(
              { type: "set_calibration_class", class_index },
              { probabilities: { reliability: { ...data, class_index } } },
            )
          }
        />
        <span class="cmw-small">{data.summary}</span>
      </div>
      <PlotFrame xLabel={axisLabels[0]} yLabel={axisLabels[1]} xLimits={[0, 1]} yLimits={[0, 1]}>
        <div class="cmw-curve-plot cmw-reliability">
          <div role="group" aria-label="Reliability bins" {...listProps}>
            {bins.map((bin) => (
              <Button
                key={bin.bin_index}
                aria-label={`Bin ${describeBin(bin, data)}`}
                title={describeBin(bin, data)}
                aria-pressed={bin === selected}
                style={{
                  left: toPercent(bin.edges[0]),
                  width: toPercent(bin.edges[1] - bin.edges[0]),
                  "--size": bin.size / maxSize,
                }}
                onClick={() => selectBin(view, bin === selected ? null : bin.bin_index)}
              >
                {bin.edges[1] - bin.edges[0] > 0.99 / MAX_LABELED_BIN_COUNT &&
                  COMPACT_FORMAT.format(bin.size)}
              </Button>
            ))}
          </div>
          <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            <path class="cmw-chance-line" d="M0 1L1 0" />
            <path class="cmw-bin-intervals" d={intervals.join("")} />
            <path d={`M${line}`} />
            <path
              class="cmw-bin-points"
              d={bins.map((bin) => `M${bin.mean_probability} ${1 - bin.frequency}h0`).join("")}
            />
          </svg>
          {selected && (
            <div
              class="cmw-dot"
              style={{
                left: toPercent(selected.mean_probability),
                bottom: toPercent(selected.frequency),
              }}
            />
          )}
        </div>
      </PlotFrame>
      <p class="cmw-small" aria-live="polite">
        {selected
          ? `Bin ${describeBin(selected, data)}.`
          : "A calibrated model follows the dotted line. Click a bin for its matrix and samples."}
      </p>
    </>
  );
}

function CutoffControls({ data }: { data: CutoffData }) {
  const view = useView();
  const { model, store, state } = view;
  const { cutoff, counted_cutoff, show_abstained: showAbstained } = state.probabilities;
  const { source_total, source_abstained_total } = state.probabilities;
  const { points, maxRisk, firstIndex } = useMemo(() => {
    const points = accumulateRisks(data.cells, data.cutoffs.length).map(({ total, risk }) => ({
      coverage: total / (source_total + source_abstained_total),
      risk,
    }));
    const risks = points.map(({ risk }) => risk).filter(Number.isFinite);
    return {
      points,
      maxRisk: computeTicks(0, Math.max(...risks) || 1, 5).at(-1) as number,
      // Lower cutoffs accept every sample.
      firstIndex: points.findLastIndex(({ coverage }) => coverage === points[0].coverage),
    };
  }, [data]);
  const coverage = getCoverage(view);
  const sliderIndex = findMinIndex(data.cutoffs, (round) => Math.abs(round - cutoff));
  const risk = showAbstained
    ? points[sliderIndex].risk
    : sum([...model.counts.fn]) / model.counts.total;
  const path = points
    .filter((point) => point.coverage)
    .map((point) => `${point.coverage} ${1 - point.risk / maxRisk}`);

  function selectNearestPoint(x: number) {
    const index = findMinIndex(points, (point) => Math.abs(point.coverage - x));
    if (data.cutoffs[index] !== cutoff) setCutoff(view, data.cutoffs[index], showAbstained);
  }

  function commitText(text: string) {
    const value = Number.parseFloat(text);
    if (value >= 0 && value <= 1) setCutoff(view, value, showAbstained);
    else store.showError("The cutoff must be a number from 0 to 1.");
  }

  return (
    <>
      <div class="cmw-bar cmw-cutoff">
        {/* biome-ignore lint/a11y/noLabelWithoutControl: NumberField renders the input. */}
        <label class="cmw-control">
          Abstain below
          <NumberField
            label="Cutoff value"
            value={String(cutoff)}
            step={0.01}
            onCommit={commitText}
          />
        </label>
        <input
          type="range"
          aria-label="Confidence cutoff"
          aria-valuetext={`${cutoff}, coverage ${formatValue(coverage)}`}
          min={firstIndex}
          max={data.cutoffs.length - 1}
          value={sliderIndex}
          onInput={({ currentTarget }) =>
            setCutoff(view, data.cutoffs[currentTarget.valueAsNumber], showAbstained)
          }
        />
        <Checkbox
          label="Show the abstained"
          value={showAbstained}
          onChange={(isChecked) => setCutoff(view, cutoff, isChecked)}
        />
      </div>
      <PlotFrame xLabel="coverage" yLabel="error rate" xLimits={[0, 1]} yLimits={[0, maxRisk]}>
        <div
          class="cmw-curve-plot"
          role="img"
          aria-label="Risk–coverage: error rate against coverage"
          {...createDragHandlers(selectNearestPoint)}
        >
          <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            <path d={`M${path.join("L")}h0`} />
          </svg>
          {!Number.isNaN(risk) && (
            <div
              class="cmw-dot"
              style={{
                left: toPercent(coverage),
                bottom: toPercent(scaleToUnit(risk, [0, maxRisk])),
              }}
            />
          )}
        </div>
      </PlotFrame>
      <p class="cmw-small">
        Confidence is the probability of the predicted class. Area under the curve: {data.area}.
        {counted_cutoff !== cutoff && ` The counts are for the cutoff ${counted_cutoff}.`}
      </p>
    </>
  );
}

/** The switch between the views. It is absent without probabilities. */
export function ProbabilityTabs() {
  const view = useView();
  const listProps = useRovingFocus(true);
  const { view: openName, available_views, reliability, cutoffs } = view.state.probabilities;
  if (available_views.length < 2) return null;
  const hasData = { matrix: true, calibration: reliability, abstention: cutoffs };
  return (
    <div class="cmw-tabs" role="tablist" aria-label="View" {...listProps}>
      {available_views.map((name) => (
        <Button
          role="tab"
          aria-selected={name === openName}
          isDisabled={view.store.isStandalone && !hasData[name]}
          onClick={() => name === openName || openView(view, name)}
        >
          {VIEW_NAMES[name]}
        </Button>
      ))}
    </div>
  );
}

/** The reliability diagram or the confidence cutoff, whichever is open. */
export function ProbabilitiesPanel() {
  const { view, reliability, cutoffs } = useView().state.probabilities;
  if (view === "matrix") return null;
  const content =
    view === "calibration"
      ? reliability && <ReliabilityDiagram data={reliability} />
      : cutoffs && <CutoffControls data={cutoffs} />;
  return (
    <div class="cmw-probabilities">
      {content ?? <KernelPlaceholder subject="This view" progressText="Counting…" />}
    </div>
  );
}

/** Which samples the matrix holds, and the coverage, for the metric's heading. */
function SubsetName() {
  const view = useView();
  const { reliability, bin_index, show_abstained } = view.state.probabilities;
  if (bin_index !== null) {
    const bin = reliability?.bins.find((other) => other.bin_index === bin_index);
    return <>{bin ? `bin ${bin.edges.join("–")}` : "an empty bin"}</>;
  }
  return (
    <>
      {show_abstained && "of the abstained, at "}
      <strong>coverage {formatValue(getCoverage(view))}</strong>
    </>
  );
}

/** Return the props that make `MatrixLayout` describe the subset, and list its samples. */
export function useSubsetProps() {
  const view = useView();
  const {
    view: name,
    bin_index,
    show_abstained,
    source_abstained_total,
  } = view.state.probabilities;
  const isInBin = bin_index !== null;
  const hasSubtitle = isInBin || name === "abstention" || source_abstained_total > 0;
  const listsSubset = (isInBin || show_abstained) && !view.model.selectedCells.length;
  return {
    subtitle: hasSubtitle && <SubsetName />,
    selection: listsSubset
      ? {
          heading: `${formatCount(view.model.counts.total)} ${isInBin ? "in this bin" : "abstained"}`,
          onClear: () =>
            isInBin
              ? selectBin(view, null)
              : setCutoff(view, view.state.probabilities.cutoff, false),
        }
      : undefined,
  };
}
