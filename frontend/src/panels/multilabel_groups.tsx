import { Pager } from "../components/controls.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import { formatCount } from "../core/format.ts";
import { useMultilabel } from "../state/multilabel_model.ts";
import { useView } from "../state/view.ts";

/** The displayed value for each group or model. A click shows that one's labels. */
export function MultilabelGroupsPanel() {
  const { store, state } = useView();
  const { isQueryConfirmed } = useMultilabel();
  const focusProps = useRovingFocus();
  const { rows, page, title, selected_index, comparison_text } = state.multilabel_groups;
  if (!rows.length) return null;
  const valueTitle = isQueryConfirmed ? title : "Value";
  const selectGroup = (group_index: number) =>
    store.isStandalone || store.dispatch({ type: "set_multilabel_group", group_index });
  return (
    <div class="cmw-label-groups" {...focusProps}>
      <table class="cmw-regions">
        <thead>
          <tr>
            {[comparison_text ? "Model" : "Group", "Size", valueTitle, "Interval"].map((text) => (
              <th scope="col">{text}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ group_index, name, size, value_text, interval_text }) => (
            <tr
              aria-current={group_index === selected_index || undefined}
              onClick={() => selectGroup(group_index)}
            >
              <th scope="row">
                <button type="button" aria-pressed={group_index === selected_index}>
                  {name}
                </button>
              </th>
              <td>{formatCount(size)}</td>
              <td>
                <b>{isQueryConfirmed ? value_text : "…"}</b>
              </td>
              <td class="cmw-small">{isQueryConfirmed && interval_text}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {comparison_text && <p>{isQueryConfirmed ? comparison_text : "…"}</p>}
      {page.item_count > page.size && (
        <Pager
          page={page}
          itemName="groups"
          isDisabled={store.isStandalone}
          onChange={(page_index) =>
            store.dispatch({ type: "set_multilabel_group_page", page_index })
          }
        />
      )}
    </div>
  );
}
