import type { CellComparison, Feedback } from "./answers.ts";

const SYMBOLS = { right: "✓", wrong: "✗", unclear: "?", unanswered: "…" };

function ComparisonTables({ names, counts, highlights }: CellComparison) {
  return (
    <div class="cmw-cell-comparison">
      {highlights.map(({ title, numerator, denominator }) => (
        <table key={title}>
          <caption>{title}</caption>
          <tbody>
            <tr>
              <th scope="col">actual \ predicted</th>
              {names.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
            {counts.map((row, rowIndex) => (
              <tr key={rowIndex}>
                <th scope="row">{names[rowIndex]}</th>
                {row.map((count, columnIndex) => {
                  const cellIndex = rowIndex * names.length + columnIndex;
                  const parts = Object.entries({ numerator, denominator })
                    .filter(([, cellIndices]) => cellIndices.includes(cellIndex))
                    .map(([part]) => part)
                    .join(" and ");
                  return (
                    <td key={cellIndex} data-parts={parts} title={parts}>
                      <span>{count}</span>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      <p>A solid ring marks the numerator, and a dashed outline the denominator.</p>
    </div>
  );
}

/** A live region that stays in the page, so that screen readers announce each change. */
export function FeedbackMessage({ feedback }: { feedback: Feedback | undefined }) {
  return (
    <>
      <p role="status" data-status={feedback?.status}>
        {feedback && `${SYMBOLS[feedback.status]} ${feedback.message}`}
      </p>
      {feedback?.comparison && <ComparisonTables {...feedback.comparison} />}
    </>
  );
}
