import { Combobox } from "../components/combobox.tsx";
import { Button, Checkbox } from "../components/controls.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { MAX_GRID_SIZE, ZOOM_SPANS } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./viewport.css";

const PAN_DIRECTIONS = [
  ["left", "←", 0, -1],
  ["up", "↑", -1, 0],
  ["down", "↓", 1, 0],
  ["right", "→", 0, 1],
] as const;

function ZoomButtons() {
  const { model, store, state } = useView();
  const { zoom, span, pooled } = state.viewport;
  const spans = ZOOM_SPANS.filter((candidate) => candidate < model.names.length);
  const level = spans.indexOf(span);
  const isZoomed = zoom !== null && !pooled;
  const setSpan = (span: number) =>
    store.dispatch({ type: "set_span", span }, { viewport: { span } });
  const renderButton = (label: string, text: string, isEnabled: boolean, onClick: () => void) => (
    <Button
      aria-label={label}
      title={label}
      isDisabled={store.isStandalone || !isEnabled}
      onClick={onClick}
    >
      {text}
    </Button>
  );
  return (
    <div class="cmw-zoom" role="toolbar" aria-label="Zoom" {...useRovingFocus()}>
      {renderButton("Zoom in", "+", !isZoomed || level > 0, () => {
        if (isZoomed) setSpan(spans[level - 1]);
        else model.setZoom(model.selectedCells[0] ?? [model.positiveIndex, model.positiveIndex]);
      })}
      {renderButton("Zoom out", "−", isZoomed, () => {
        if (level + 1 < spans.length) setSpan(spans[level + 1]);
        else model.setZoom(null);
      })}
      {PAN_DIRECTIONS.map(([direction, arrow, rows, columns]) =>
        renderButton(`Move ${direction}`, arrow, isZoomed, () =>
          store.dispatch({
            type: "pan_viewport",
            row_offset: (rows * span) / 2,
            column_offset: (columns * span) / 2,
          }),
        ),
      )}
      {renderButton("Show all classes", "Show all", isZoomed || pooled, () => model.setZoom(null))}
    </div>
  );
}

/** The search, zoom and pooling controls of a large matrix. */
export function ViewportPanel() {
  const { model, store, state } = useView();
  const { zoom, pooled } = state.viewport;
  if (!model.hasManyClasses && !zoom && !pooled) return null;
  const { size, binSize } = model.axes;
  const hints = [
    binSize > 1 && `Each dot is the largest of ${binSize} × ${binSize} cells.`,
    "Rings mark the worst.",
    !store.isStandalone && "Click to zoom in.",
  ];
  return (
    <div class="cmw-viewport">
      <Combobox
        label="Find a class"
        options={model.names}
        emptyText="No class has that name."
        onSelect={(classIndex) => {
          if (!state.classes.is_positive_class_fixed) model.setPositiveClass(classIndex);
          model.revealCell([classIndex, classIndex]);
        }}
      />
      <ZoomButtons />
      <Checkbox
        label="Most confused"
        value={pooled}
        isDisabled={store.isStandalone}
        onChange={(pooled) =>
          store.dispatch({ type: "set_pooled", pooled }, { viewport: { pooled } })
        }
      />
      <div class="cmw-small cmw-hint">
        {size > MAX_GRID_SIZE && hints.filter(Boolean).join(" ")}
      </div>
    </div>
  );
}
