import { formatCount } from "../core/format.ts";
import type { SearchMessage } from "../protocol.ts";
import { Button } from "./controls.tsx";
import { Disclosure } from "./disclosure.tsx";
import { useRovingFocus } from "./roving_focus.ts";
import "./search_results.css";

/** Stands for the id of a search that Python has not finished. */
export const PENDING_RESULT_ID = -1;

interface SearchResultsProps {
  message: SearchMessage;
  /** The table's accessible name. */
  label: string;
  selectedIndex: number | null;
  /** Called with `null` when the selected row is clicked again. */
  onSelect: (index: number | null) => void;
}

/** A search's summary, its findings as selectable rows, and the columns that it skipped. */
export function SearchResults({ message, label, selectedIndex, onSelect }: SearchResultsProps) {
  const { summary, header, rows, skipped_columns: skippedColumns } = message;
  const rovingFocus = useRovingFocus();
  const toggleRow = (index: number) => onSelect(index === selectedIndex ? null : index);
  return (
    <>
      <p class="cmw-small">{summary}</p>
      <div class="cmw-findings" hidden={!rows.length} {...rovingFocus}>
        <table aria-label={label}>
          <thead>
            <tr>
              {header.map((text) => (
                <th scope="col">{text}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([description, ...values], index) => (
              <tr>
                <th scope="row">
                  <Button aria-pressed={index === selectedIndex} onClick={() => toggleRow(index)}>
                    {description}
                  </Button>
                </th>
                {values.map((value) => (
                  <td>{value}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {skippedColumns.length > 0 && (
        <div class="cmw-small">
          <Disclosure summary={`Skipped columns: ${formatCount(skippedColumns.length)}`}>
            {skippedColumns.map((text) => (
              <p>{text}</p>
            ))}
          </Disclosure>
        </div>
      )}
    </>
  );
}
