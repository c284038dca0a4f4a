/** The TP, FN, FP and TN cells of a table row, marked as a metric's numerator and denominator. */

import { FRACTION_PARTS } from "../core/coefficients.ts";
import { getRoleCell, ROLES } from "../core/counts.ts";
import { formatCount } from "../core/format.ts";
import type { Highlight } from "../core/highlight.ts";
import { POSITIVE_INDEX } from "../core/label_averages.ts";
import type { RegionArrays, Role } from "../protocol.ts";
import "./region_cells.css";

export type RegionMarks = Pick<Highlight, "numerator" | "denominator" | "spotlight">;

interface RegionCellsProps {
  regions: RegionArrays;
  rowIndex: number;
  /** Null for a row that the metric does not use. */
  marks: RegionMarks | null;
  /** Makes each cell a button. */
  onSelect?: (role: Role) => void;
  rowName: string;
}

export function RegionCells({ regions, rowIndex, marks, onSelect, rowName }: RegionCellsProps) {
  return ROLES.map((role) => {
    const cell = getRoleCell(role, POSITIVE_INDEX);
    const parts = FRACTION_PARTS.filter((part) => marks?.[part](cell));
    const text = formatCount(regions[role][rowIndex]);
    const label = [`${role.toUpperCase()} of ${rowName}`, text, ...parts].join(", ");
    return (
      <td
        class="cmw-region"
        data-parts={parts.join(" ") || undefined}
        data-spotlight={Boolean(marks?.spotlight?.(cell)) || undefined}
      >
        {onSelect ? (
          <button type="button" aria-label={label} onClick={() => onSelect(role)}>
            {text}
          </button>
        ) : (
          <span>{text}</span>
        )}
      </td>
    );
  });
}
