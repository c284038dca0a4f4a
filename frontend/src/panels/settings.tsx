import { Checkbox, Select } from "../components/controls.tsx";
import type { Average, ClassOrder, Normalize } from "../protocol.ts";
import { useView } from "../state/view.ts";

/** With more classes, the search replaces the list. */
const MAX_LISTED_CLASS_COUNT = 100;
const MIN_SORTABLE_CLASS_COUNT = 6;
const AVERAGES: [Average | null, string][] = [
  [null, "none"],
  ["macro", "macro"],
  ["weighted", "weighted"],
  ["micro", "micro"],
];
const NORMALIZATIONS: [Normalize | null, string][] = [
  [null, "counts"],
  ["true", "shares of each row"],
  ["pred", "shares of each column"],
  ["all", "shares of the total"],
];
const ORDERS: [ClassOrder, string][] = [
  ["labels", "as given"],
  ["name", "by name"],
  ["support", "by support"],
  ["metric", "worst first"],
  ["similarity", "by similarity"],
];

/** The positive class, the average, the normalization and the class order. */
export function SettingsPanel() {
  const { model, store, state } = useView();
  const { settings } = state;
  const classCount = model.names.length;
  const hasClassList =
    !state.classes.is_positive_class_fixed &&
    classCount > 1 &&
    classCount <= MAX_LISTED_CLASS_COUNT;
  const isSortable = classCount >= MIN_SORTABLE_CLASS_COUNT;
  return (
    <div class="cmw-controls">
      {hasClassList && (
        <Select
          label="Positive class"
          value={model.positiveIndex}
          options={[...model.names.entries()]}
          onChange={(classIndex) => model.setPositiveClass(classIndex)}
        />
      )}
      <Select
        label="Average"
        value={settings.average}
        options={AVERAGES}
        onChange={(average) =>
          store.dispatch({ type: "set_average", average }, { settings: { average } })
        }
      />
      <Select
        label="Show"
        value={settings.normalize}
        options={NORMALIZATIONS}
        onChange={(normalize) =>
          store.dispatch({ type: "set_normalize", normalize }, { settings: { normalize } })
        }
      />
      {isSortable && (
        <Select
          label="Order"
          value={state.viewport.order}
          options={ORDERS}
          isDisabled={store.isStandalone}
          onChange={(order) =>
            store.dispatch({ type: "set_order", order }, { viewport: { order } })
          }
        />
      )}
      {(isSortable || settings.hide_diagonal) && (
        <Checkbox
          label="Hide diagonal"
          value={settings.hide_diagonal}
          onChange={(hide_diagonal) =>
            store.dispatch(
              { type: "set_hide_diagonal", hide_diagonal },
              { settings: { hide_diagonal } },
            )
          }
        />
      )}
    </div>
  );
}
