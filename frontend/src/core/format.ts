/** Number and list formats. They mirror `cmwidget/_formatting.py`. */

/** Round an exact tie to even, as Python does. `toFixed` rounds it away from zero. */
function formatFixed(magnitude: number, decimals: number): string {
  if (magnitude >= 1e21) return `${BigInt(magnitude)}.${"0".repeat(decimals)}`;
  const extended = magnitude.toFixed(decimals + 60);
  const isTieToEven = /[02468]\.?50{59}$/.test(extended);
  return isTieToEven ? extended.slice(0, -60).replace(/\.$/, "") : magnitude.toFixed(decimals);
}

function groupThousands(text: string): string {
  return text.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Round without reaching 0 or `limit`, unless the value equals it. */
function formatDecimal(value: number, minDecimals: number, digits: number, limit: number): string {
  const magnitude = Math.abs(value);
  let decimals = minDecimals;
  if (magnitude) decimals = Math.max(decimals, digits - 1 - Math.floor(Math.log10(magnitude)));
  if (decimals > 12) return value.toExponential(1).replace(".0", "");
  while (decimals < 15 && magnitude !== limit && +formatFixed(magnitude, decimals) === limit) {
    decimals++;
  }
  return (value < 0 ? "-" : "") + groupThousands(formatFixed(magnitude, decimals));
}

export function formatValue(value: number): string {
  if (Number.isNaN(value)) return "undefined";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "-∞";
  return formatDecimal(value, Math.abs(value) >= 100 ? 1 : 3, 3, 1);
}

export function formatCount(count: number): string {
  if (!Number.isFinite(count)) return formatValue(count);
  if (Number.isInteger(count)) return groupThousands(String(BigInt(count)));
  const text = formatDecimal(+count.toPrecision(14), Math.abs(count) >= 100 ? 1 : 2, 3, 1);
  return text.includes("e") ? text : text.replace(/\.?0*$/, "");
}

export function formatPercent(proportion: number): string {
  return Number.isNaN(proportion) ? "–" : `${formatDecimal(100 * proportion, 0, 1, 100)}%`;
}

export function formatSigned(value: number, formatMagnitude: (value: number) => string): string {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + formatMagnitude(Math.abs(value));
}

/** "a, b and 3 more" */
export function formatTruncatedList(items: string[], maxCount: number): string {
  const text = items.slice(0, maxCount).join(", ");
  return items.length <= maxCount
    ? text
    : `${text} and ${formatCount(items.length - maxCount)} more`;
}

/** "a, b and c" */
export function formatConjunction(items: string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** Quote a name that does not start with a letter, so that it is not read as a count. */
export function formatClassName(name: string): string {
  return /^\p{L}/u.test(name) ? name : `“${name}”`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Replace each `{name}` of a template from Python. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(/\{(\w+)\}/g, (field, name: string) => values[name] ?? field);
}
