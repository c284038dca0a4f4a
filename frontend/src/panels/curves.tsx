import { useComputed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { createDragHandlers } from "../components/drag.ts";
import { PlotFrame } from "../components/plot_frame.tsx";
import type { Counts } from "../core/counts.ts";
import { computeTicks, findMinIndex, scaleToUnit } from "../core/numeric.ts";
import { getCellsAt } from "../core/thresholds.ts";
import type { MetricDefinition, ThresholdCounts } from "../protocol.ts";
import { setThreshold } from "../state/threshold_actions.ts";
import { useView } from "../state/view.ts";
import "./curves.css";

interface OperatingPoint {
  threshold: string;
  counts: Counts;
  /** The list that the point comes from. */
  source?: ThresholdCounts;
}

interface CurveProps {
  title: string;
  points: OperatingPoint[];
  /** Without it, the x axis is the threshold. */
  xMetric?: MetricDefinition;
  yMetric: MetricDefinition;
  xLabel: string;
  yLabel: string;
  /** Only a ROC curve may be interpolated. */
  isInterpolated?: boolean;
  /** The y values of a random classifier at the left and right edges. */
  chanceLine?: [number, number];
}

function Curve(props: CurveProps) {
  const { title, points, xMetric, yMetric, xLabel, yLabel, isInterpolated, chanceLine } = props;
  const { model, state } = useView();
  const average = xMetric ? null : state.settings.average;
  const xLimits = xMetric ? [0, 1] : state.scores.limits;
  const getCoordinates = ({ threshold, counts }: OperatingPoint) => [
    xMetric ? model.explain(xMetric, counts, null).value : +threshold,
    model.explain(yMetric, counts, average).value,
  ];
  const { positions, path, yLimits } = useMemo(() => {
    const coordinates = points.map(getCoordinates);
    const values = coordinates.map(([, y]) => y).filter(Number.isFinite);
    const maxValue = yMetric.bounds?.[1] ?? Math.max(...values, 1);
    const ticks = computeTicks(Math.min(...values, 0), maxValue, 5);
    const yLimits = [ticks[0], ticks[ticks.length - 1]];
    const positions = coordinates.map(([x, y]) => [
      scaleToUnit(x, xLimits),
      scaleToUnit(y, yLimits),
    ]);
    const segments = positions.map(([x, y], index) => {
      if (Number.isNaN(x + y)) return "";
      const previous = positions[index - 1];
      if (!previous || Number.isNaN(previous[0] + previous[1])) return `M${x} ${1 - y}h0`;
      if (isInterpolated) return `L${x} ${1 - y}`;
      return xMetric ? `H${x}V${1 - y}` : `V${1 - y}H${x}`;
    });
    return { positions, path: segments.join(""), yLimits };
  }, [points, yMetric, average]);

  function selectNearestPoint(pointerX: number, pointerY: number) {
    const getDistance = ([x, y]: number[]) => Math.hypot(x - pointerX, xMetric ? y - pointerY : 0);
    const { threshold, source } = points[findMinIndex(positions, getDistance)];
    if (threshold !== state.threshold.value) setThreshold(model, threshold, source);
  }

  const [x, y] = getCoordinates({ threshold: state.threshold.counted_value, counts: model.counts });
  return (
    <PlotFrame {...{ title, xLabel, yLabel, xLimits, yLimits }}>
      <div
        class="cmw-curve-plot"
        role="img"
        aria-label={`${title}: ${yLabel} against ${xLabel}`}
        {...createDragHandlers(selectNearestPoint)}
      >
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          {chanceLine && (
            <path class="cmw-chance-line" d={`M0 ${1 - chanceLine[0]}L1 ${1 - chanceLine[1]}`} />
          )}
          <path d={path} />
        </svg>
        {!Number.isNaN(x) && !Number.isNaN(y) && (
          <div
            class="cmw-dot"
            style={{
              left: `${100 * scaleToUnit(x, xLimits)}%`,
              bottom: `${100 * scaleToUnit(y, yLimits)}%`,
            }}
          />
        )}
      </div>
    </PlotFrame>
  );
}

/** The ROC curve, the precision–recall curve, and the selected metric against the threshold. */
export function CurvesPanel() {
  const { model, store, state } = useView();
  const exactCounts = useComputed(() => store.messages.value.scores).value;
  const { round_counts: roundCounts, roc_auc, average_precision } = state.scores;
  const { positiveIndex, counts, explanation } = model;
  const points = useMemo(() => {
    const sources = exactCounts ? [roundCounts, exactCounts] : [roundCounts];
    const unsorted = sources.flatMap((source) =>
      source.thresholds.map((threshold, index) => {
        const cells = getCellsAt(source, index, positiveIndex);
        return { threshold, source, counts: model.createCounts(cells) };
      }),
    );
    return unsorted.sort((first, second) => +first.threshold - +second.threshold || 0);
  }, [roundCounts, exactCounts, positiveIndex]);
  const [fpr, recall, precision] = ["fpr", "recall", "precision"].map(
    (key) => model.metrics.find((metric) => metric.key === key) as MetricDefinition,
  );
  const prevalence = counts.getRowTotal(positiveIndex) / counts.total;
  return (
    <div class="cmw-curves">
      <Curve
        title={`ROC, AUC ${roc_auc}`}
        points={points}
        xMetric={fpr}
        yMetric={recall}
        xLabel="false positive rate"
        yLabel="recall"
        isInterpolated
        chanceLine={[0, 1]}
      />
      <Curve
        title={`Precision–recall, AP ${average_precision}`}
        points={points}
        xMetric={recall}
        yMetric={precision}
        xLabel="recall"
        yLabel="precision"
        chanceLine={[prevalence, prevalence]}
      />
      <Curve
        title={explanation.template.title}
        points={points}
        yMetric={explanation.metric}
        xLabel="threshold"
        yLabel={explanation.template.title}
      />
    </div>
  );
}
