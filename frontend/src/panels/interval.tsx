import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { computeBinomialInterval } from "../core/binomial.ts";
import { formatPercent, formatValue } from "../core/format.ts";
import { CONFIDENCE_LEVEL } from "../protocol.ts";
import { useView } from "../state/view.ts";

/** Python's interval if it is current, or else a binomial one. With `isPaired`, only Python's. */
export function IntervalPanel({ isPaired }: { isPaired?: boolean }) {
  const { model, store, state } = useView();
  const { template, counts, positiveIndex, value } = model.explanation;
  function getText() {
    if (Number.isNaN(value)) return "";
    if (model.isQueryConfirmed && store.isConfirmed("counts", "cells")) return state.interval.text;
    const isBinomial =
      !isPaired && state.counts.is_binomial && counts.cells.values.every(Number.isInteger);
    const bounds =
      isBinomial && computeBinomialInterval(template.expression, counts, positiveIndex);
    if (!bounds) return <KernelPlaceholder subject="This interval" progressText="Resampling…" />;
    return `${formatPercent(CONFIDENCE_LEVEL)} interval ${bounds.map(formatValue).join(" to ")}`;
  }
  return <div class="cmw-interval">{getText()}</div>;
}
