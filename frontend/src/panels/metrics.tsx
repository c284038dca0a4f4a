import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/controls.tsx";
import { useRovingFocus } from "../components/roving_focus.ts";
import type { MetricDefinition } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./metrics.css";

interface MetricsPanelProps {
  /** The text beside a metric's name. By default its value. */
  formatValue?: (metric: MetricDefinition) => string;
}

type MetricRadioProps = MetricsPanelProps & {
  metric: MetricDefinition;
  class?: string;
  title?: string;
  onSelect?: () => void;
};

function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_\-–'’]/g, "");
}

function findMetrics(metrics: MetricDefinition[], query: string): MetricDefinition[] {
  const needle = normalizeName(query);
  const getNames = ({ key, title, aliases }: MetricDefinition) =>
    [key, title, ...aliases].map(normalizeName);
  const isExact = (metric: MetricDefinition) => Number(getNames(metric).includes(needle));
  return metrics
    .filter((metric) => getNames(metric).some((name) => name.includes(needle)))
    .sort((first, second) => isExact(second) - isExact(first));
}

function MetricRadio({ metric, formatValue, onSelect, ...attributes }: MetricRadioProps) {
  const { store, state, model } = useView();
  const { key } = metric;
  return (
    <Button
      role="radio"
      aria-checked={key === state.settings.metric_key}
      onClick={() => {
        store.dispatch({ type: "set_metric", key }, { settings: { metric_key: key } });
        onSelect?.();
      }}
      {...attributes}
    >
      <span>{metric.title}</span>{" "}
      <span class="cmw-metric-value">
        {formatValue ? formatValue(metric) : model.explain(metric).valueText}
      </span>
    </Button>
  );
}

function MetricMenu({ onClose, formatValue }: MetricsPanelProps & { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const listProps = useRovingFocus();
  useLayoutEffect(() => input.current?.focus({ preventScroll: true }), []);
  const groups = Map.groupBy(findMetrics(useView().model.metrics, query), ({ group }) => group);
  function handleSearchKey(event: KeyboardEvent) {
    const first = listProps.ref.current?.querySelector("button");
    if (event.key === "Enter") first?.click();
    else if (event.key === "ArrowDown") first?.focus();
    else return;
    event.preventDefault();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Escape bubbles from the menu's controls.
    <div class="cmw-menu" onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <input
        ref={input}
        type="search"
        placeholder="Search by any name"
        aria-label="Search metrics"
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        onKeyDown={handleSearchKey}
      />
      <div class="cmw-menu-groups" role="radiogroup" aria-label="All metrics" {...listProps}>
        {[...groups].map(([group, metrics]) => (
          <div>
            <div class="cmw-small">{group}</div>
            {metrics.map((metric) => (
              <MetricRadio
                key={metric.key}
                metric={metric}
                title={metric.aliases.join(", ") || undefined}
                formatValue={formatValue}
                onSelect={onClose}
              />
            ))}
          </div>
        ))}
        {!groups.size && "No metric has that name."}
      </div>
    </div>
  );
}

/** The usual metrics as radio buttons, and all metrics in a searchable menu. */
export function MetricsPanel({ formatValue, scope }: MetricsPanelProps & { scope?: string }) {
  const { model, state } = useView();
  const [isMenuOpen, setIsMenuOpen] = useState(false);
  const moreButton = useRef<HTMLButtonElement>(null);
  const radioGroupProps = useRovingFocus(true);
  // The metric last selected from the menu keeps a button.
  const recentKey = useRef("");
  const selected = model.explanation.metric;
  if (!selected.is_pinned) recentKey.current = selected.key;
  const metrics = [
    ...model.metrics.filter(({ is_pinned }) => is_pinned),
    ...model.metrics.filter(({ key }) => key === recentKey.current),
  ];
  const { average } = state.settings;
  const className = model.names[model.positiveIndex];
  return (
    <div>
      <div class="cmw-bar">
        <div class="cmw-pills" role="radiogroup" aria-label="Metric" {...radioGroupProps}>
          {metrics.map((metric) => (
            <MetricRadio
              key={metric.key}
              class="cmw-pill"
              metric={metric}
              formatValue={formatValue}
            />
          ))}
        </div>
        <button
          ref={moreButton}
          type="button"
          class="cmw-pill"
          aria-expanded={isMenuOpen}
          onClick={() => setIsMenuOpen(!isMenuOpen)}
        >
          More ▾
        </button>
        {(scope || average || !state.classes.is_positive_class_fixed) && (
          <span class="cmw-small cmw-scope">
            {scope ?? (average ? `${average} averages` : `positive class: ${className}`)}
          </span>
        )}
      </div>
      {isMenuOpen && (
        <MetricMenu
          formatValue={formatValue}
          onClose={() => {
            setIsMenuOpen(false);
            moreButton.current?.focus({ preventScroll: true });
          }}
        />
      )}
    </div>
  );
}
