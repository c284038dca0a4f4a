import { AxisTicks } from "../components/axis_ticks.tsx";
import { Button } from "../components/controls.tsx";
import { createDragHandlers } from "../components/drag.ts";
import { NumberField } from "../components/number_field.tsx";
import { getRole, ROLE_COEFFICIENTS } from "../core/coefficients.ts";
import { getRoleCell } from "../core/counts.ts";
import { formatCount } from "../core/format.ts";
import { clamp, scaleToUnit } from "../core/numeric.ts";
import { findNearestThreshold } from "../core/thresholds.ts";
import type { Role } from "../protocol.ts";
import { setThreshold } from "../state/threshold_actions.ts";
import { useView } from "../state/view.ts";
import "./scores.css";

const CORNER_ROLES: Role[] = ["fn", "tp", "tn", "fp"];
/** As a proportion of the tallest bar. It keeps every nonempty bar visible. */
const MIN_BAR_HEIGHT = 0.02;

function Bars() {
  const { histogram, limits } = useView().state.scores;
  const [left, right] = histogram.limits.map((limit) => scaleToUnit(limit, limits));
  function traceBars(counts: number[], direction: number): string {
    const [width, maxCount] = [(right - left) / counts.length, Math.max(...counts)];
    const bars = counts.map((count, index) => {
      const height = count && direction * Math.max(count / maxCount, MIN_BAR_HEIGHT);
      return `M${left + (index + 0.05) * width} 0v${height}h${0.9 * width}V0Z`;
    });
    return bars.join("");
  }
  return (
    <svg viewBox="0 -1.42 1 2.84" preserveAspectRatio="none" aria-hidden="true">
      <path class="cmw-positives" d={traceBars(histogram.positive_counts, -1)} />
      <path class="cmw-negatives" d={traceBars(histogram.negative_counts, 1)} />
    </svg>
  );
}

function RoleButtons() {
  const view = useView();
  const { model } = view;
  const { positiveIndex: classIndex } = model;
  const [highlight, hoveredCell] = [view.highlight.value, view.hoveredCell.value];
  return (
    <div class="cmw-roles">
      {CORNER_ROLES.map((role) => {
        const cell = getRoleCell(role, classIndex);
        return (
          <Button
            data-role={role}
            data-numerator={highlight.numerator(cell) !== 0 || undefined}
            data-denominator={highlight.denominator(cell) !== 0 || undefined}
            data-spotlight={(hoveredCell && getRole(hoveredCell, classIndex) === role) || undefined}
            onClick={() => model.selectCells([cell])}
            {...view.createHoverHandlers(() => ({
              term: { coefficients: ROLE_COEFFICIENTS[role], classIndex },
            }))}
          >
            <b>{formatCount(model.counts.getCount(cell))}</b> {model.getRoleName(role)}
          </Button>
        );
      })}
    </div>
  );
}

/** Both classes' score histograms, with the threshold as a line, a slider and a field. */
export function ScoresPanel() {
  const { model, store, state } = useView();
  const { names, positiveIndex } = model;
  const { limits, step, histogram, round_counts: roundCounts } = state.scores;
  const { value, counted_value: countedValue, search_result: searchResult } = state.threshold;
  const getPosition = (threshold: string) => 100 * scaleToUnit(+threshold, limits);
  const formatThreshold = (threshold: string) => threshold.replace("Infinity", "∞");
  const [rangeStart, rangeEnd] = searchResult?.bounds?.map(getPosition) ?? [];

  function setRoundThreshold(position: number) {
    const onStep = Math.round(clamp(position, ...limits) / step) * step;
    const threshold = roundCounts.thresholds[findNearestThreshold(roundCounts, onStep)];
    if (threshold !== state.threshold.value) setThreshold(model, threshold);
  }

  return (
    <div class="cmw-histogram">
      <div class="cmw-histogram-labels">
        {[histogram.positive_counts, histogram.negative_counts].map((counts, index) => (
          <div>
            actual <i>{names[index ? 1 - positiveIndex : positiveIndex]}</i>
            <div class="cmw-small">tallest bar {formatCount(Math.max(...counts))}</div>
          </div>
        ))}
      </div>
      <div
        class="cmw-histogram-plot"
        {...createDragHandlers((x) => setRoundThreshold(limits[0] + x * (limits[1] - limits[0])))}
      >
        <Bars />
        <div class="cmw-below-threshold" style={{ width: `${getPosition(countedValue)}%` }} />
        {rangeStart !== undefined && model.isQueryConfirmed && (
          <div
            class="cmw-search-range"
            style={{ left: `${rangeStart}%`, width: `${rangeEnd - rangeStart}%` }}
          />
        )}
        <div class="cmw-threshold-line" style={{ left: `${getPosition(countedValue)}%` }} />
        <RoleButtons />
      </div>
      <AxisTicks limits={limits} />
      <input
        type="range"
        aria-label="Threshold"
        aria-valuetext={formatThreshold(value)}
        min={limits[0]}
        max={limits[1]}
        step={step}
        value={clamp(+value, ...limits)}
        onInput={({ currentTarget }) => setRoundThreshold(currentTarget.valueAsNumber)}
      />
      {/* biome-ignore lint/a11y/noLabelWithoutControl: NumberField renders the input. */}
      <label class="cmw-control">
        <span>
          Predict <i>{names[positiveIndex]}</i> when the score is at least
        </span>
        <NumberField
          label="Threshold value"
          value={Number.isFinite(+value) ? value : ""}
          placeholder={formatThreshold(value)}
          step={step}
          onCommit={(text) => {
            if (text) setThreshold(model, text);
            else store.showError("The threshold must be a number, such as 0.5.");
          }}
        />
      </label>
      {+value !== +countedValue && (
        <div class="cmw-small cmw-snapped" aria-live="polite">
          The counts are for {formatThreshold(countedValue)}, the nearest precomputed threshold
          {store.isStandalone ? "." : ", until Python answers."}
        </div>
      )}
    </div>
  );
}
