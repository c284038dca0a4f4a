/** The cost metric for new prices, until Python sends its own definition. */

import type { Expression, FormulaNode, MetricDefinition, Role, Slot } from "../protocol.ts";
import { ROLE_COEFFICIENTS } from "./coefficients.ts";
import { formatCount } from "./format.ts";

const TERM_ORDER: Role[] = ["fp", "fn", "tp", "tn"];

/** At least one price must be nonzero. */
export function replacePrices(
  definition: MetricDefinition,
  prices: Record<string, number>,
): MetricDefinition {
  const slots: Slot[] = [];
  const row: FormulaNode[] = [];
  const terms = TERM_ORDER.filter((role) => prices[role]).map((role): Expression => {
    const [name, value, coefficients] = [role.toUpperCase(), prices[role], ROLE_COEFFICIENTS[role]];
    const region: Expression = {
      type: "region",
      name,
      coefficients,
      is_linear: true,
      is_per_class: true,
    };
    const text = (row.length ? " + " : "") + (value === 1 ? "" : `${formatCount(value)}·`);
    row.push({ text }, { text: name, slot: slots.length });
    slots.push({ expression: region, is_count: true });
    return { type: "operation", operator: "·", left: { type: "constant", value }, right: region };
  });
  const expression = terms.reduce((left, right) => ({
    type: "operation",
    operator: "+",
    left,
    right,
  }));
  const slot = slots.push({ expression, is_count: true }) - 1;
  const template = definition.templates.none;
  const sentence = template.sentence.map(({ part, words }) => ({
    part,
    words: words.map((word) => (typeof word === "string" || word.name ? word : { ...word, slot })),
  }));
  const steps = [{ name: template.title, formula: { row }, slot, term_slot: null }];
  return {
    ...definition,
    templates: { none: { ...template, expression, slots, steps, sentence } },
  };
}
