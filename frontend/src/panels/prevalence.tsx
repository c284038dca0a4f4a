import { useMemo } from "preact/hooks";
import { HighlightLayer } from "../components/highlight_layer.tsx";
import { NumberField } from "../components/number_field.tsx";
import { ROLE_COEFFICIENTS } from "../core/coefficients.ts";
import { getRoleCell } from "../core/counts.ts";
import { formatCount } from "../core/format.ts";
import { createRange, findMinIndex } from "../core/numeric.ts";
import { countIcons, rescaleCells } from "../core/prevalence.ts";
import { POPULATION_SIZE, type Role } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./prevalence.css";

/** The slider's positions, in percent. They are closest where precision changes fastest. */
const SLIDER_PERCENTS = [
  0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50,
  55, 60, 65, 70, 75, 80, 85, 90, 95, 99,
];
const ROW_COUNT = 16;
const COLUMN_COUNT = Math.ceil(POPULATION_SIZE / ROW_COUNT);
const ICON_SIZE = 14;

function PrevalenceControls() {
  const { model, store, state } = useView();
  const percent = +(100 * state.prevalence.value).toPrecision(6);
  function setPercent(newPercent: number) {
    if (!(newPercent >= 0 && newPercent <= 100)) {
      return store.showError("The prevalence must be a number from 0 to 100.");
    }
    const value = +(newPercent / 100).toPrecision(12);
    const cells = rescaleCells(state.prevalence.test_cells, model.positiveIndex, value);
    store.dispatch({ type: "set_prevalence", value }, { prevalence: { value }, counts: { cells } });
  }
  return (
    <div class="cmw-controls cmw-prevalence">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: NumberField renders the input. */}
      <label class="cmw-control">
        Prevalence
        <NumberField
          label="Prevalence in percent"
          value={String(percent)}
          step="any"
          onCommit={(text) => setPercent(Number.parseFloat(text))}
        />
        %
      </label>
      <input
        type="range"
        aria-label="Prevalence"
        aria-valuetext={`${percent}%`}
        max={SLIDER_PERCENTS.length - 1}
        value={findMinIndex(SLIDER_PERCENTS, (stop) => Math.abs(stop - percent))}
        onInput={({ currentTarget }) => setPercent(SLIDER_PERCENTS[currentTarget.valueAsNumber])}
      />
    </div>
  );
}

/** One icon per person, in column-major order, so that each cell's people are contiguous. */
function IconArray() {
  const view = useView();
  const { model } = view;
  const { counts, positiveIndex: classIndex } = model;
  const { iconCounts, cells, paths } = useMemo(() => {
    const iconCounts = countIcons(counts, classIndex);
    const roles = iconCounts.flatMap(([role, count]) => Array<Role>(count).fill(role));
    const paths = { tp: "", fn: "", fp: "", tn: "" };
    roles.forEach((role, index) => {
      const [x, y] = [Math.floor(index / ROW_COUNT) + 0.22, (index % ROW_COUNT) + 0.5];
      paths[role] += `M${x} ${y}a.28 .28 0 1 0 .56 0a.28 .28 0 1 0 -.56 0`;
    });
    const cells = createRange(ROW_COUNT * COLUMN_COUNT).map((index) => {
      const role = roles[(index % COLUMN_COUNT) * ROW_COUNT + Math.floor(index / COLUMN_COUNT)];
      return role && getRoleCell(role, classIndex);
    });
    return { iconCounts, cells, paths };
  }, [counts, classIndex]);
  const labels = iconCounts.map(([role, count]) => `${count} ${model.getRoleName(role)}`);
  const total = formatCount(POPULATION_SIZE);
  return (
    <div class="cmw-icon-array">
      <div class="cmw-icons">
        <svg
          viewBox={`0 0 ${COLUMN_COUNT} ${ROW_COUNT}`}
          role="img"
          aria-label={`${total} people: ${labels.join(", ")}`}
        >
          {iconCounts.map(([role]) => (
            <path data-role={role} d={paths[role]} />
          ))}
        </svg>
        <HighlightLayer
          cells={cells}
          columnCount={COLUMN_COUNT}
          cellSize={ICON_SIZE}
          highlight={view.highlight.value}
        />
      </div>
      <div class="cmw-legend">
        {iconCounts.map(([role], index) => (
          <span
            class="cmw-icon-key"
            data-role={role}
            {...view.createHoverHandlers(() => ({
              term: { coefficients: ROLE_COEFFICIENTS[role], classIndex },
            }))}
          >
            {labels[index]}
          </span>
        ))}
        <span class="cmw-small">rounded to whole people, {total} in all</span>
      </div>
    </div>
  );
}

export function PrevalencePanel() {
  return (
    <>
      <PrevalenceControls />
      <IconArray />
    </>
  );
}
