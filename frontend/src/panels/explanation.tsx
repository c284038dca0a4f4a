import type { ComponentChildren } from "preact";
import { Equation } from "../components/formula.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { FRACTION_PARTS } from "../core/coefficients.ts";
import { getClassTerms, isReduction, unwrapMetric } from "../core/evaluate.ts";
import type { Phrase, StepTemplate } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./explanation.css";

/** The most classes whose terms are listed: for the metric itself, and for an earlier step. */
const MAX_FINAL_TERM_COUNT = 20;
const MAX_STEP_TERM_COUNT = 5;

function Sentence() {
  const view = useView();
  const { explanation } = view.model;
  const { reason, highlightClass: classIndex } = explanation;
  function renderPhrase({ part, words }: Phrase) {
    const content = words.map((word) => {
      if (typeof word === "string") return word;
      return word.name ? <i>{explanation.formatField(word)}</i> : explanation.formatField(word);
    });
    if (!part) return content;
    function getTarget() {
      const coefficients = part ? explanation.getCoefficients()[part] : null;
      return coefficients ? { term: { coefficients, classIndex } } : {};
    }
    return (
      <span class={`cmw-phrase cmw-in-${part}`} {...view.createHoverHandlers(getTarget)}>
        {content}
      </span>
    );
  }
  return (
    <>
      <p class="cmw-sentence">
        {reason ? `It is undefined: ${reason}.` : explanation.template.sentence.map(renderPhrase)}
      </p>
      <div class="cmw-equation">
        <Equation explanation={explanation} step={explanation.finalStep} />
      </div>
    </>
  );
}

function Steps() {
  const view = useView();
  const { explanation, names } = view.model;
  const listProps = useRovingFocus();
  const createHandlers = (slot: number, classIndex: number) =>
    view.createHoverHandlers(() => ({
      step: { coefficients: explanation.getCoefficients(slot), classIndex },
    }));

  function renderClassTerms({ slot, term_slot }: StepTemplate, maxClassCount: number) {
    const node = unwrapMetric(explanation.getExpression(slot));
    if (term_slot === null || !isReduction(node) || names.length > maxClassCount) return null;
    const included = getClassTerms(node, explanation.counts).map(({ classIndex }) => classIndex);
    return (
      <div class="cmw-class-terms">
        {names.map((name, index) => (
          <button type="button" {...createHandlers(term_slot, index)}>
            <i>{name}</i>{" "}
            <b>
              {included.includes(index) ? explanation.formatSlot(term_slot, index) : "left out"}
            </b>
          </button>
        ))}
      </div>
    );
  }

  const steps = explanation.template.steps.slice(0, -1);
  const finalTerms = renderClassTerms(explanation.finalStep, MAX_FINAL_TERM_COUNT);
  if (!steps.length && !finalTerms) return null;
  return (
    <div class="cmw-steps" {...listProps}>
      <div class="cmw-small">Point at a step to see its cells.</div>
      {steps.map((step) => (
        <>
          <button
            type="button"
            class="cmw-step"
            {...createHandlers(step.slot, explanation.highlightClass)}
          >
            {step.name && <span class="cmw-equation-side">{`${step.name} = `}</span>}
            <Equation explanation={explanation} step={step} isInert />
          </button>
          {renderClassTerms(step, MAX_STEP_TERM_COUNT)}
        </>
      ))}
      {finalTerms}
    </div>
  );
}

interface ExplanationPanelProps {
  /** Shown in the heading. */
  subtitle?: ComponentChildren;
  /** Replaces the sentence and the equation. */
  calculation?: ComponentChildren;
  /** Shown under the value. */
  children?: ComponentChildren;
}

/** The selected metric's sentence, formula, arithmetic, value and steps. */
export function ExplanationPanel({ subtitle, calculation, children }: ExplanationPanelProps) {
  const { explanation } = useView().model;
  const { metric, average, note, scope } = explanation;
  const prefix = metric.title.slice(0, 3).toLowerCase();
  const alias = metric.aliases.find((name) => !name.toLowerCase().startsWith(prefix));
  const qualifiers = [scope, subtitle, alias && !average && `also ${alias}`].filter(Boolean);
  const coefficients = explanation.getCoefficients();
  return (
    <div role="status">
      <div class="cmw-heading">
        <b>{explanation.template.title}</b>
        {qualifiers.map((qualifier, index) => [index ? " · " : " ", qualifier])}
      </div>
      {calculation ?? <Sentence />}
      {children}
      {note && <p class="cmw-small">{note}</p>}
      <Steps />
      <div class="cmw-legend">
        {FRACTION_PARTS.map(
          (part) => coefficients[part] && <span class={`cmw-key cmw-key-${part}`}>{part}</span>,
        )}
        {explanation.isExcluded && <span class="cmw-key cmw-key-excluded">excluded</span>}
      </div>
      {metric.advice && <p class="cmw-advice">{metric.advice}</p>}
    </div>
  );
}
