import { Button, Select } from "../components/controls.tsx";
import { Equation, Fraction } from "../components/formula.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { FRACTION_PARTS } from "../core/coefficients.ts";
import { capitalize, formatCount, formatTruncatedList, formatValue } from "../core/format.ts";
import type { Mean } from "../core/label_averages.ts";
import { sum } from "../core/numeric.ts";
import type { MetricDefinition } from "../protocol.ts";
import { type LabelAverage, type LabelResult, useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";

const AVERAGES: LabelAverage[] = ["micro", "macro", "weighted", "samples"];
const MAX_WRITTEN_TERM_COUNT = 4;
const FILL_OPTIONS = [
  [null, "undefined"],
  [0, "0"],
  [1, "1"],
] as const;

/** The selected metric under each average. A click selects one, and closes the open label. */
export function AverageChoicePanel() {
  const { model, state } = useView();
  const multilabel = useMultilabel();
  const { metric } = model.explanation;
  const groupProps = useRovingFocus(true);
  const isImplied = multilabel.evaluate(metric, "macro").isAverageImplied;
  const { label_index: openIndex, average: selected } = state.label_view;
  return (
    <div class="cmw-bar" role="radiogroup" aria-label="Average" {...groupProps}>
      {(isImplied ? [selected] : AVERAGES).map((average) => (
        <Button
          role="radio"
          class="cmw-pill"
          aria-checked={openIndex === null && average === selected}
          onClick={() => multilabel.setAverage(average)}
        >
          {isImplied ? "All labels" : capitalize(average)}{" "}
          <span class="cmw-metric-value">{multilabel.evaluate(metric, average).valueText}</span>
        </Button>
      ))}
    </div>
  );
}

function MeanEquation(props: { metric: MetricDefinition; result: LabelResult; mean: Mean }) {
  const { metric, result, mean } = props;
  const { term, is_per_class: isPerLabel } = metric;
  const [top, bottom] = !isPerLabel
    ? ["exact matches", "samples"]
    : result.average === "weighted"
      ? [`Σ support·${term}`, "Σ support"]
      : [`Σ ${term}`, result.average === "macro" ? "labels" : "samples"];
  const addends = mean.terms.map(({ value, weight }) =>
    weight === 1 ? formatValue(value) : `${formatCount(weight)}·${formatValue(value)}`,
  );
  const total = (isPerLabel ? formatValue : formatCount)(mean.numerator);
  const isWritten = isPerLabel && addends.length > 0 && addends.length <= MAX_WRITTEN_TERM_COUNT;
  const sides = [
    <Fraction numerator={top} denominator={bottom} isColored={!isPerLabel} />,
    <Fraction
      numerator={isWritten ? addends.join(" + ") : total}
      denominator={formatCount(mean.denominator)}
      isColored={!isPerLabel}
    />,
    <span class="cmw-value">{result.valueText}</span>,
  ];
  return sides.map((side, index) => (
    <span class="cmw-equation-side">
      {index > 0 && <span class="cmw-equals"> = </span>}
      {side}
    </span>
  ));
}

function describeUndefinedMean(term: string, result: LabelResult, names: string[]): string {
  const terms = result.mean?.terms.filter(({ value }) => Number.isNaN(value)) ?? [];
  if (!terms.length) return "there is no finite value to average";
  if (result.average === "samples") {
    return `${term} is 0/0 for ${formatCount(sum(terms.map(({ weight }) => weight)))} of the samples`;
  }
  const labelNames = terms.map(({ rowIndex }) => names[rowIndex]);
  return `${term} is 0/0 for ${formatTruncatedList(labelNames, 3)}`;
}

/** The selected metric's sentence, arithmetic and interval, for the open label or the average. */
export function LabelAveragePanel() {
  const { model, store, state } = useView();
  const multilabel = useMultilabel();
  const { metric } = model.explanation;
  const result = multilabel.evaluate(metric);
  const { average, isAverageImplied, explanation, mean, value } = result;
  const { names, sentences } = state.labels;
  const { interval_text, note, zero_division: fill } = state.label_view;

  function getSentence(): string {
    if (Number.isNaN(value)) {
      const reason = explanation?.reason ?? describeUndefinedMean(metric.term, result, names);
      return `It is undefined: ${reason}.`;
    }
    if (!metric.is_per_class) return "The share of samples with no label missed and none added.";
    if (average && !isAverageImplied)
      return sentences[average].replace("{term}", () => metric.term);
    if (!explanation || explanation.reason) return `It is 0/0, which counts as ${fill}.`;
    const words = explanation.template.sentence.flatMap((phrase) => phrase.words);
    return words.map((x) => (typeof x === "string" ? x : explanation.formatField(x))).join("");
  }

  const hasPrefix = average && !isAverageImplied;
  const coefficients = model.explanation.getCoefficients();
  const isFillRelevant = fill !== null || Number.isNaN(value);
  return (
    <div>
      <div role="status">
        <div class="cmw-heading">
          <b>{hasPrefix ? `${capitalize(average)} ${metric.term}` : metric.title}</b>{" "}
          {average ? "" : explanation?.scope}
        </div>
        <p class="cmw-sentence">{getSentence()}</p>
        <div class="cmw-equation">
          {explanation && <Equation explanation={explanation} step={explanation.finalStep} />}
          {mean && <MeanEquation metric={metric} result={result} mean={mean} />}
        </div>
        <div class="cmw-interval">
          {multilabel.isQueryConfirmed ? (
            interval_text
          ) : (
            <KernelPlaceholder subject="This interval" progressText="Resampling…" />
          )}
        </div>
        {multilabel.isQueryConfirmed && note && <p class="cmw-small">{note}</p>}
      </div>
      <div class="cmw-legend">
        {FRACTION_PARTS.map(
          (part) => coefficients[part] && <span class={`cmw-key cmw-key-${part}`}>{part}</span>,
        )}
        {isFillRelevant && (
          <Select<number | null>
            label="0/0 counts as"
            value={fill}
            options={fill && fill !== 1 ? [...FILL_OPTIONS, [fill, `${fill}`]] : [...FILL_OPTIONS]}
            onChange={(value) =>
              store.dispatch(
                { type: "set_zero_division", value },
                { label_view: { zero_division: value } },
              )
            }
          />
        )}
      </div>
      {average && average !== "samples" && metric.advice && (
        <p class="cmw-advice">{metric.advice}</p>
      )}
    </div>
  );
}
