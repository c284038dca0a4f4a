/** One page of samples: a table, a gallery, cards or positions. */

import type { SampleItem, SamplePage, TableControls } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { Button, SortHeader } from "../controls.tsx";
import { useRovingFocus } from "../roving_focus.ts";
import { DecisionTag, Preview } from "./preview.tsx";

interface PageProps {
  content: SamplePage;
  isExact: boolean;
  /** Absent in a saved page, whose samples cannot be sorted or opened. */
  controls?: TableControls;
  onOpen?: (position: number) => void;
}

function getPosition({ page }: SamplePage, index: number): number {
  return (page ? page.index * page.size : 0) + index;
}

function Caption({ source_index, details }: SampleItem) {
  return (
    <div class="cmw-details">
      {[`#${source_index}`, ...details].map((detail) => (
        <span>{detail}</span>
      ))}
      <DecisionTag sourceIndex={source_index} />
    </div>
  );
}

function Items({ content, onOpen }: PageProps) {
  const { open_position } = useView().state.samples;
  return (
    <ul class={`cmw-${content.layout}`} {...useRovingFocus<HTMLUListElement>()}>
      {content.items?.map((item, index) => {
        const position = getPosition(content, index);
        const children = [<Preview item={item} />, <Caption {...item} />];
        return (
          <li class={item.error ? "cmw-failed" : undefined}>
            {onOpen ? (
              <Button aria-pressed={position === open_position} onClick={() => onOpen(position)}>
                {children}
              </Button>
            ) : (
              children
            )}
          </li>
        );
      })}
    </ul>
  );
}

function Table({ content, controls, isExact, onOpen }: PageProps) {
  const { store, state } = useView();
  const focusProps = useRovingFocus<HTMLTableSectionElement>();
  const { table, items } = content;
  if (!table) return null;
  const hasPreviews = items?.some((item) => item.thumbnail ?? item.text ?? item.error);

  function renderHeader(column_key: string, name: string) {
    if (!controls) return <th scope="col">{name}</th>;
    const isDescending = controls.sort_key === column_key ? controls.is_descending : undefined;
    const is_descending = isDescending === undefined ? column_key === "confidence" : !isDescending;
    return (
      <SortHeader
        key={column_key}
        isDescending={isDescending}
        onClick={() => store.dispatch({ type: "set_sample_sort", column_key, is_descending })}
      >
        {name}
      </SortHeader>
    );
  }

  return (
    <div class="cmw-scroll" tabIndex={onOpen ? undefined : 0} role="group" aria-label="Samples">
      <table>
        <thead>
          <tr>
            {onOpen && (
              <th scope="col">
                <span class="cmw-visually-hidden">Open</span>
              </th>
            )}
            {hasPreviews && <th scope="col">sample</th>}
            {table.column_keys.map((key, index) =>
              renderHeader(key, table.column_names[index] || "(no name)"),
            )}
          </tr>
        </thead>
        <tbody {...focusProps}>
          {table.rows.map((row, index) => {
            const [position, item] = [getPosition(content, index), items?.[index]];
            // A drag that selects text does not open the row.
            const openRow = () => getSelection()?.isCollapsed !== false && onOpen?.(position);
            return (
              <tr onClick={openRow}>
                {onOpen && (
                  <td class="cmw-open">
                    <button
                      type="button"
                      aria-label={`Open sample ${item?.source_index ?? position + 1}`}
                      aria-pressed={position === state.samples.open_position}
                      onClick={(event) => {
                        event.stopPropagation();
                        onOpen(position);
                      }}
                    >
                      ›
                    </button>
                    {item && <DecisionTag sourceIndex={item.source_index} />}
                  </td>
                )}
                {hasPreviews && <td>{item && <Preview item={item} />}</td>}
                {row.map(({ text, exact_text }) => (
                  <td title={exact_text}>
                    <div>{(isExact && exact_text) || text}</div>
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function Page(props: PageProps) {
  const { layout, error } = props.content;
  if (error) return <p class="cmw-failed">{error}</p>;
  return layout === "table" ? <Table {...props} /> : <Items {...props} />;
}
