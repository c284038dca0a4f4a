import { Button } from "../components/controls.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { formatCount } from "../core/format.ts";
import { sum } from "../core/numeric.ts";
import type { SuperclassRow } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./hierarchy.css";

function SuperclassTable() {
  const { store, state } = useView();
  const { superclasses, folded } = state.hierarchy;
  const topLevelIndices = superclasses.flatMap((row, index) => (row.ancestors.length ? [] : index));
  const [withinCount, acrossCount] = (["within_count", "across_count"] as const).map((field) =>
    formatCount(sum(topLevelIndices.map((index) => superclasses[index][field]))),
  );
  const setFolded = (indices: number[]) =>
    store.dispatch({ type: "set_folded", indices }, { hierarchy: { folded: indices } });

  function renderRow(row: SuperclassRow, index: number) {
    if (row.ancestors.some((ancestor) => folded.includes(ancestor))) return null;
    const isFolded = folded.includes(index);
    return (
      <tr key={index}>
        <th scope="row" style={{ "--level": row.ancestors.length }}>
          <Button
            aria-label={`${isFolded ? "Unfold" : "Fold"} ${row.name}`}
            isDisabled={store.isStandalone}
            onClick={() =>
              setFolded(isFolded ? folded.filter((other) => other !== index) : [...folded, index])
            }
          >
            {isFolded ? "▸" : "▾"} {row.name}
          </Button>
        </th>
        {[row.class_count, row.within_count, row.across_count].map((count) => (
          <td>{formatCount(count)}</td>
        ))}
      </tr>
    );
  }

  return (
    <div class="cmw-hierarchy">
      <div class="cmw-controls">
        <Button
          isDisabled={
            store.isStandalone || topLevelIndices.every((index) => folded.includes(index))
          }
          onClick={() => setFolded(topLevelIndices)}
        >
          Fold all
        </Button>
        <Button isDisabled={store.isStandalone || !folded.length} onClick={() => setFolded([])}>
          Unfold all
        </Button>
        <span class="cmw-small">{`Errors: ${withinCount} within, ${acrossCount} across`}</span>
      </div>
      <div class="cmw-superclasses" {...useRovingFocus()}>
        <table aria-label="Superclasses">
          <thead>
            <tr>
              {["Superclass", "Classes", "Errors within", "Errors across"].map((title) => (
                <th scope="col">{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>{superclasses.map(renderRow)}</tbody>
        </table>
      </div>
    </div>
  );
}

/** Each superclass's errors. A click folds its classes into one, or unfolds them. */
export function HierarchyPanel() {
  if (!useView().state.hierarchy.superclasses.length) return null;
  return (
    <Disclosure summary="Superclasses" isInitiallyOpen>
      <SuperclassTable />
    </Disclosure>
  );
}
