/** A metric's formula and arithmetic. Hovering over a term highlights its cells. */

import type { ComponentChildren } from "preact";
import { type CellPattern, getCoefficient } from "../core/coefficients.ts";
import type { Explanation } from "../core/explanation.ts";
import type { FormulaNode, StepTemplate } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./formula.css";

interface FormulaProps {
  explanation: Explanation;
  node: FormulaNode;
  /** Show the slots' values instead of their names. */
  showsValues?: boolean;
  /** Color the two parts of the outermost fraction. */
  isRoot?: boolean;
  /** Disable hovering, inside an element that has its own. */
  isInert?: boolean;
}

interface TermProps {
  coefficients: CellPattern;
  classIndex: number;
  isFocusable: boolean;
  children: ComponentChildren;
}

function Term({ coefficients, classIndex, isFocusable, children }: TermProps) {
  const view = useView();
  const cell = view.hoveredCell.value;
  return (
    <span
      class="cmw-term"
      tabIndex={isFocusable ? 0 : undefined}
      data-spotlight={(cell && getCoefficient(coefficients, cell, classIndex) !== 0) || undefined}
      {...view.createHoverHandlers(() => ({ term: { coefficients, classIndex } }))}
    >
      {children}
    </span>
  );
}

interface FractionProps {
  numerator: ComponentChildren;
  denominator: ComponentChildren;
  isColored?: boolean;
}

export function Fraction({ numerator, denominator, isColored }: FractionProps) {
  return (
    <span class="cmw-fraction">
      <span class={isColored ? "cmw-in-numerator" : undefined}>{numerator}</span>
      <span class="cmw-visually-hidden"> / </span>
      <span class={isColored ? "cmw-in-denominator" : undefined}>{denominator}</span>
    </span>
  );
}

export function Formula({ node, isRoot, ...props }: FormulaProps) {
  const view = useView();
  const { explanation, showsValues, isInert } = props;
  const { top, bottom, root, row, slot, step, of } = node;
  const renderChild = (child: FormulaNode) => <Formula {...props} node={child} />;
  if (top && bottom) {
    return (
      <Fraction numerator={renderChild(top)} denominator={renderChild(bottom)} isColored={isRoot} />
    );
  }
  if (root) {
    return (
      <span class="cmw-root">
        √<span>{renderChild(root)}</span>
      </span>
    );
  }
  if (row) return <span class="cmw-row">{row.map(renderChild)}</span>;
  if (slot === undefined) return <span>{node.text}</span>;
  const name = of ? <Formula {...props} node={of} isInert /> : node.text;
  const content = showsValues
    ? (explanation.formatTerms(slot) ?? explanation.formatSlot(slot))
    : name;
  const classIndex = explanation.highlightClass;
  if (!isInert && step !== undefined) {
    const getTarget = () => ({
      step: { coefficients: explanation.getCoefficients(slot), classIndex },
    });
    return (
      <span class="cmw-term" {...view.createHoverHandlers(getTarget)}>
        {content}
      </span>
    );
  }
  const coefficients = isInert || of ? null : explanation.getTermCells(slot);
  if (!coefficients) return <span>{content}</span>;
  return (
    <Term coefficients={coefficients} classIndex={classIndex} isFocusable={!showsValues}>
      {content}
    </Term>
  );
}

interface EquationProps {
  explanation: Explanation;
  step: StepTemplate;
  isInert?: boolean;
  omitsFormula?: boolean;
}

/** "formula = arithmetic = value", without arithmetic that only repeats the value. */
export function Equation({ explanation, step, isInert, omitsFormula }: EquationProps) {
  const props = { explanation, node: step.formula, isInert, isRoot: true };
  const isFinal = step === explanation.finalStep;
  const { slot } = step.formula;
  const hasArithmetic = slot === undefined || explanation.formatTerms(slot) !== null;
  const sides = [
    !omitsFormula && <Formula {...props} />,
    hasArithmetic && <Formula {...props} showsValues />,
    <span class="cmw-value">
      {isFinal ? explanation.valueText : explanation.formatSlot(step.slot)}
    </span>,
  ];
  return (
    <>
      {sides.filter(Boolean).map((side, index) => (
        <span class="cmw-equation-side">
          {index > 0 && <span class="cmw-equals"> = </span>}
          {side}
        </span>
      ))}
    </>
  );
}
