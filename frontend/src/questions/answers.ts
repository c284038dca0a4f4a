/**
 * Parse a typed number and look up its feedback. Python supplies every rule and message
 * (exercises/answer_rules.py), and the conformance vectors keep both parsers equal.
 */

import { fillTemplate } from "../core/format.ts";

/** The cells that an answer used, and those that the question asks for. */
export interface CellComparison {
  names: string[];
  counts: string[][];
  /** `numerator` and `denominator` hold row-major cell indices. */
  highlights: { title: string; numerator: number[]; denominator: number[] }[];
}

export interface Feedback {
  status: "right" | "wrong" | "unclear" | "unanswered";
  message: string;
  comparison?: CellComparison | null;
}

interface AnswerRule {
  /** `[low, high, maxMargin]`: each must contain the value. */
  ranges: [number, number, number][];
  max_rounding_error: number;
  requires_plain_decimal: boolean;
  feedback_index: number;
}

export interface NumberKey {
  rules: AnswerRule[];
  feedback: Feedback[];
  /** The feedback for "nan", "inf" and "-inf", which JSON ranges cannot hold. */
  non_finite: Record<string, Feedback>;
  /** Maps a word such as "undefined" to a key of `non_finite`. */
  words: Record<string, string>;
  replacements: Record<string, string>;
  errors: { ambiguous: string; invalid: string };
}

interface ParsedNumber {
  value: number;
  /** Half a unit of the last typed digit; 0 for a fraction. */
  roundingError: number;
  /** Whether the text has neither a percent sign nor a fraction bar. */
  isPlainDecimal: boolean;
}

class AnswerParseError extends Error {}

/** Format as Python's `:g` does. */
function formatGeneral(value: number): string {
  const [mantissa, exponent] = value.toExponential(5).split("e").map(Number) as [number, number];
  if (exponent >= -4 && exponent < 6) return String(Number(value.toPrecision(6)));
  return `${mantissa}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

/** Return the number and half a unit of its last digit, both scaled by `10 ** scaleExponent`. */
function parseDecimal(rawText: string, key: NumberKey, scaleExponent = 0): [number, number] {
  let text = rawText.trim().replace(/^([+-]?)\s*[$€£]\s*|\s*[$€£]$/g, "$1");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const readings = { text, integer: text.replace(",", ""), decimal: text.replace(",", ".") };
    throw new AnswerParseError(fillTemplate(key.errors.ambiguous, readings));
  }
  const grouped = /^[+-]?[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/.exec(text);
  if (grouped?.[1] && (grouped[1] !== "." || grouped[2] || grouped[3])) {
    text = text.replaceAll(grouped[1], "");
  }
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?$/.test(text)) {
    throw new AnswerParseError(fillTemplate(key.errors.invalid, { text }));
  }
  const [mantissa = "", typedExponent = "0"] = text.replace(",", ".").split("e");
  const exponent = Number(typedExponent) + scaleExponent;
  const decimalCount = mantissa.split(".")[1]?.length ?? 0;
  return [Number(`${mantissa}e${exponent}`), Number(`5e${exponent - decimalCount - 1}`)];
}

function parseNumber(text: string, key: NumberKey): ParsedNumber {
  const [numerator = "", denominator, ...otherParts] = text.split("/");
  if (denominator !== undefined && otherParts.length === 0) {
    const value = parseDecimal(numerator, key)[0] / parseDecimal(denominator, key)[0];
    return { value, roundingError: 0, isPlainDecimal: false };
  }
  const digits = text.replace(/\s*(%|per ?cent)$/, "");
  const [value, roundingError] = parseDecimal(digits, key, digits === text ? 0 : -2);
  return { value, roundingError, isPlainDecimal: digits === text };
}

function matchesRule(
  rule: AnswerRule,
  { value, roundingError, isPlainDecimal }: ParsedNumber,
): boolean {
  return (
    Math.min(roundingError, Number.MAX_VALUE) <= rule.max_rounding_error &&
    (isPlainDecimal || !rule.requires_plain_decimal) &&
    rule.ranges.every(([low, high, maxMargin]) => {
      const margin = Math.min(roundingError, maxMargin);
      return low - margin <= value && value <= high + margin;
    })
  );
}

/** Return the feedback that `check(answer)` gives in Python. */
export function checkNumber(answer: string, key: NumberKey): Feedback {
  const text = Array.from(answer, (character) => key.replacements[character] ?? character)
    .join("")
    .trim()
    .toLowerCase()
    .replace(/^[=≈~ ]+/, "");
  if (Object.hasOwn(key.words, text)) return key.non_finite[key.words[text] as string] as Feedback;
  let parsed: ParsedNumber;
  try {
    parsed = parseNumber(text, key);
  } catch (error) {
    if (error instanceof AnswerParseError) return { status: "unclear", message: error.message };
    throw error;
  }
  const { value } = parsed;
  if (!Number.isFinite(value)) {
    return key.non_finite[Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf"] as Feedback;
  }
  // The last rule has no range, so one always matches.
  const rule = key.rules.find((candidate) => matchesRule(candidate, parsed)) as AnswerRule;
  const feedback = key.feedback[rule.feedback_index] as Feedback;
  if (feedback.status !== "unclear") return feedback;
  const values = { value: formatGeneral(value), proportion: formatGeneral(value / 100) };
  return { ...feedback, message: fillTemplate(feedback.message, values) };
}
