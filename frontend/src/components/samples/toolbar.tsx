/** The search field, sort order, filters and column chooser of the sample table. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FilterOperator, TableControls } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { Button, Checkbox, Select } from "../controls.tsx";

const OPERATORS: FilterOperator[] = [
  "=",
  "≠",
  "<",
  "≤",
  ">",
  "≥",
  "contains",
  "is missing",
  "is present",
];

type ControlsProps = { controls: TableControls };

function SearchField({ controls }: ControlsProps) {
  const { store } = useView();
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    // Python's text lags behind the keyboard.
    if (input.current && !input.current.matches(":focus"))
      input.current.value = controls.search_text;
  }, [controls.search_text]);
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search samples"
      placeholder="Search samples"
      onInput={({ currentTarget }) =>
        store.dispatch({ type: "set_sample_search", text: currentTarget.value })
      }
    />
  );
}

function FilterForm({ controls }: ControlsProps) {
  const { store } = useView();
  const columns = controls.columns.filter(({ key }) => key !== "outcome");
  const firstColumn = columns.find(({ key }) => key !== "row") ?? columns[0];
  const [column_key, setColumnKey] = useState(firstColumn.key);
  const [operator, setOperator] = useState<FilterOperator>("=");
  const [text, setText] = useState("");
  return (
    <form
      class="cmw-bar"
      onSubmit={(event) => {
        event.preventDefault();
        store.dispatch({ type: "add_sample_filter", column_key, operator, text });
      }}
    >
      <Select
        label="Column"
        value={column_key}
        options={columns.map(({ key, name }) => [key, name])}
        onChange={setColumnKey}
      />
      <Select
        label="Condition"
        value={operator}
        options={OPERATORS.map((each) => [each, each])}
        onChange={setOperator}
      />
      <input
        type="text"
        aria-label="Value"
        placeholder="Value"
        hidden={operator.startsWith("is ")}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button type="submit" class="cmw-action">
        Add filter
      </button>
    </form>
  );
}

function ColumnChooser({ controls: { columns } }: ControlsProps) {
  const { store } = useView();
  const toggleColumns = (column_keys: string[], is_visible: boolean) =>
    store.dispatch({ type: "toggle_sample_columns", column_keys, is_visible });
  const keys = columns.map(({ key }) => key);
  return (
    <div class="cmw-bar cmw-column-chooser">
      <Button class="cmw-action" onClick={() => toggleColumns(keys.slice(1), false)}>
        Hide all
      </Button>
      {columns.map(({ key, name, is_visible }) => (
        <Checkbox
          label={name || "(no name)"}
          value={is_visible}
          onChange={(isVisible) => toggleColumns([key], isVisible)}
        />
      ))}
    </div>
  );
}

export function Toolbar({ controls, isTable }: ControlsProps & { isTable: boolean }) {
  const { store } = useView();
  const [section, setSection] = useState<string | null>(null);
  const toolbar = useRef<HTMLDivElement>(null);
  const { columns, sort_key, is_descending, filters } = controls;
  const setSort = (column_key: string | null, is_descending: boolean) =>
    store.dispatch({ type: "set_sample_sort", column_key, is_descending });
  return (
    <>
      <div class="cmw-bar" ref={toolbar}>
        {controls.can_search && <SearchField controls={controls} />}
        <Select
          label="Sort by"
          value={sort_key}
          options={[
            [null, "default order"],
            ...columns.map(({ key, name }) => [key, name] as const),
          ]}
          onChange={(key) => setSort(key, key === "confidence")}
        />
        {sort_key !== null && (
          <Button class="cmw-action" onClick={() => setSort(sort_key, !is_descending)}>
            {is_descending ? "Descending" : "Ascending"}
          </Button>
        )}
        {["Filter", "Columns"].map((name) => (
          <Button
            class="cmw-action"
            aria-expanded={section === name}
            onClick={() => setSection(section === name ? null : name)}
          >
            {name}
          </Button>
        ))}
        {controls.has_previews && (
          <Button
            class="cmw-action"
            aria-pressed={isTable}
            onClick={() => store.dispatch({ type: "set_sample_layout", is_table: !isTable })}
          >
            Table
          </Button>
        )}
        {filters.map((description) => (
          <Button
            class="cmw-pill"
            aria-label={`Remove the filter ${description}`}
            onClick={() => {
              toolbar.current?.querySelector<HTMLElement>("[aria-expanded]")?.focus();
              store.dispatch({ type: "remove_sample_filter", description });
            }}
          >
            {description} ×
          </Button>
        ))}
      </div>
      {section === "Filter" && <FilterForm controls={controls} />}
      {section === "Columns" && <ColumnChooser controls={controls} />}
    </>
  );
}
