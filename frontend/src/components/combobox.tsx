import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatCount } from "../core/format.ts";
import { clamp } from "../core/numeric.ts";
import "./combobox.css";

/** Options are rendered in batches, as the user scrolls or moves through them. */
const BATCH_SIZE = 100;

function normalizeText(text: string): string {
  return text.trim().toLowerCase().normalize();
}

/** Return the indices of exact matches, then of prefix matches, then of the other matches. */
function findMatches(options: string[], query: string): number[] {
  const needle = normalizeText(query);
  const ranks: number[][] = [[], [], []];
  options.map(normalizeText).forEach((text, index) => {
    if (text.includes(needle))
      ranks[text === needle ? 0 : text.startsWith(needle) ? 1 : 2].push(index);
  });
  return ranks.flat();
}

interface ComboboxProps {
  label: string;
  options: string[];
  emptyText: string;
  onSelect: (optionIndex: number) => void;
}

export function Combobox({ label, options, emptyText, onSelect }: ComboboxProps) {
  const [listId] = useState(() => `cmw-${Math.random().toString(36).slice(2)}`);
  const [query, setQuery] = useState("");
  const [isOpen, setIsOpen] = useState(false);
  const [activeIndex, setActiveIndex] = useState(0);
  const [batchCount, setBatchCount] = useState(1);
  const list = useRef<HTMLDivElement>(null);
  const matches = useMemo(
    () => (isOpen ? findMatches(options, query) : []),
    [options, query, isOpen],
  );
  useLayoutEffect(() => {
    list.current?.children[activeIndex]?.scrollIntoView({ block: "nearest" });
  }, [activeIndex, query]);

  function openList(text: string) {
    setQuery(text);
    setIsOpen(true);
    setActiveIndex(0);
    setBatchCount(1);
  }

  function selectOption(optionIndex: number) {
    setQuery("");
    setIsOpen(false);
    onSelect(optionIndex);
  }

  function handleKeyDown(event: KeyboardEvent) {
    const offset = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (offset && !isOpen) openList(query);
    else if (offset) setActiveIndex(clamp(activeIndex + offset, 0, matches.length - 1));
    else if (event.key === "Enter" && matches.length) selectOption(matches[activeIndex]);
    else if (event.key === "Escape" && isOpen) setIsOpen(false);
    else return;
    event.preventDefault();
  }

  const isExpanded = matches.length > 0;
  const renderedCount = Math.max(batchCount * BATCH_SIZE, activeIndex + BATCH_SIZE);
  return (
    <div class="cmw-combobox">
      <input
        type="text"
        role="combobox"
        autocomplete="off"
        placeholder={label}
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isExpanded}
        aria-controls={isExpanded ? listId : undefined}
        aria-activedescendant={isExpanded ? `${listId}-${activeIndex}` : undefined}
        value={query}
        onInput={({ currentTarget }) => openList(currentTarget.value)}
        onClick={() => openList(query)}
        onBlur={() => setIsOpen(false)}
        onKeyDown={handleKeyDown}
      />
      {isOpen && (
        // biome-ignore lint/a11y/noStaticElementInteractions: this keeps the focus in the input.
        <div class="cmw-options" onMouseDown={(event) => event.preventDefault()}>
          {isExpanded && (
            <div
              ref={list}
              id={listId}
              role="listbox"
              aria-label="Matches"
              tabIndex={-1}
              onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
                if (scrollTop + 2 * clientHeight > scrollHeight) setBatchCount(batchCount + 1);
              }}
            >
              {matches.slice(0, renderedCount).map((optionIndex, index) => (
                // biome-ignore lint/a11y: the input holds the focus and handles the keys.
                <div
                  id={`${listId}-${index}`}
                  role="option"
                  aria-selected={index === activeIndex}
                  onClick={() => selectOption(optionIndex)}
                >
                  {options[optionIndex]}
                </div>
              ))}
            </div>
          )}
          <div class="cmw-small" aria-live="polite">
            {isExpanded
              ? `${formatCount(matches.length)} of ${formatCount(options.length)}`
              : emptyText}
          </div>
        </div>
      )}
    </div>
  );
}
