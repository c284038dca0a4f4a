/** Buttons, selects, checkboxes, pagers and sortable headers. */

import type { ComponentChildren, ComponentProps } from "preact";
import { formatCount } from "../core/format.ts";
import type { PageInfo } from "../protocol.ts";

type ButtonProps = Omit<ComponentProps<"button">, "onClick"> & {
  onClick: () => void;
  isDisabled?: boolean;
};

/** A button that stays focusable while it is disabled, so that the keyboard focus is not lost. */
export function Button({ onClick, isDisabled, ...props }: ButtonProps) {
  return (
    <button
      type="button"
      aria-disabled={isDisabled || undefined}
      onClick={() => isDisabled || onClick()}
      {...props}
    />
  );
}

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  isDisabled?: boolean;
}

export function Select<T>(props: FieldProps<T> & { options: (readonly [T, string])[] }) {
  const { label, value, options, onChange, isDisabled } = props;
  return (
    <label class="cmw-control">
      {label}
      <select
        aria-label={label}
        disabled={isDisabled}
        value={String(value)}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex][0])}
      >
        {options.map(([optionValue, text]) => (
          <option value={String(optionValue)}>{text}</option>
        ))}
      </select>
    </label>
  );
}

export function Checkbox({ label, value, onChange, isDisabled }: FieldProps<boolean>) {
  return (
    <label class="cmw-control">
      <input
        type="checkbox"
        checked={value}
        disabled={isDisabled}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      {label}
    </label>
  );
}

interface PagerProps {
  page: PageInfo;
  /** A plural noun for the buttons' labels. */
  itemName: string;
  onChange: (pageIndex: number) => void;
  isDisabled?: boolean;
}

export function Pager({ page, itemName, onChange, isDisabled }: PagerProps) {
  const { index, size, item_count: itemCount } = page;
  const [first, last, total] = [
    index * size + 1,
    Math.min((index + 1) * size, itemCount),
    itemCount,
  ].map(formatCount);
  const renderButton = (direction: string, symbol: string, target: number) => (
    <Button
      aria-label={`${direction} ${itemName}`}
      title={`${direction} ${itemName}`}
      isDisabled={isDisabled || target < 0 || target * size >= itemCount}
      onClick={() => onChange(target)}
    >
      {symbol}
    </Button>
  );
  return (
    <div class="cmw-pager">
      {`${first}–${last} of ${total}`}
      {itemCount > size && renderButton("Previous", "‹", index - 1)}
      {itemCount > size && renderButton("Next", "›", index + 1)}
    </div>
  );
}

interface SortHeaderProps {
  /** Undefined unless the table is sorted by this column. */
  isDescending?: boolean;
  onClick: () => void;
  isDisabled?: boolean;
  children: ComponentChildren;
}

export function SortHeader({ isDescending, ...props }: SortHeaderProps) {
  const direction = isDescending ? "descending" : "ascending";
  return (
    <th scope="col" aria-sort={isDescending === undefined ? undefined : direction}>
      <Button {...props} />
    </th>
  );
}
