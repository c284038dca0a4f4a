import { NumberField } from "../components/number_field.tsx";
import { replacePrices } from "../core/cost.ts";
import { ROLE_NAMES } from "../state/matrix_model.ts";
import { useView } from "../state/view.ts";

/** The price of each kind of error. Editing one selects the cost metric. */
export function CostsPanel() {
  const { store, state } = useView();

  function setPrice(role: string, text: string) {
    const prices = { ...state.costs.prices, [role]: +text };
    if (!text) return store.showError("A cost must be a number, such as 10.");
    if (!Object.values(prices).some(Boolean)) {
      return store.showError("At least one cost must differ from 0.");
    }
    const custom = state.metrics.custom.map((metric) =>
      metric.is_cost ? replacePrices(metric, prices) : metric,
    );
    const metric_key = custom.find(({ is_cost }) => is_cost)?.key;
    store.dispatch(
      { type: "set_costs", prices },
      { costs: { prices }, metrics: { custom }, settings: { metric_key } },
    );
  }

  return (
    <>
      {(["fp", "fn"] as const).map((role) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: NumberField renders the input.
        <label class="cmw-control">
          Cost of a {ROLE_NAMES[role]}
          <NumberField
            label={`Cost of a ${ROLE_NAMES[role]}`}
            value={String(state.costs.prices[role])}
            step="any"
            onCommit={(text) => setPrice(role, text)}
          />
        </label>
      ))}
    </>
  );
}
