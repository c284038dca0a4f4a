import type { ComponentProps } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Checkbox, Pager } from "../components/controls.tsx";
import { KernelPlaceholder } from "../components/kernel_placeholder.tsx";
import { NumberField } from "../components/number_field.tsx";
import { Detail } from "../components/samples/detail.tsx";
import { Page } from "../components/samples/page.tsx";
import { Toolbar } from "../components/samples/toolbar.tsx";
import { formatCount } from "../core/format.ts";
import { clamp } from "../core/numeric.ts";
import type { EmbeddedSamples, SamplePage, SamplesMessage } from "../protocol.ts";
import { useView } from "../state/view.ts";
import "./samples.css";

/** With more pages than this, a field jumps to any page. */
const MAX_STEPPED_PAGE_COUNT = 5;

function isFullWidthPage(content?: SamplePage): boolean {
  return (content?.layout ?? "indices") !== "indices";
}

function PageWithFooter(props: Omit<ComponentProps<typeof Page>, "isExact">) {
  const { store, state } = useView();
  const [isExact, setIsExact] = useState(false);
  const { page, items, table, note } = props.content;
  const hasRoundedValues = table?.rows.flat().some(({ exact_text }) => exact_text);
  const setPageIndex = (page_index: number) =>
    store.dispatch({ type: "set_sample_page", page_index }, { samples: { page_index } });
  const pageCount = page ? Math.ceil(page.item_count / page.size) : 0;
  const totalCount = props.controls?.total_count ?? 0;
  return (
    <div class="cmw-sample-page">
      <Page {...props} isExact={isExact} />
      <div class="cmw-bar">
        {page && pageCount > 0 && (
          <Pager
            page={{ ...page, index: state.samples.page_index }}
            itemName="samples"
            onChange={setPageIndex}
          />
        )}
        {props.onOpen && items && pageCount > MAX_STEPPED_PAGE_COUNT && (
          // biome-ignore lint/a11y/noLabelWithoutControl: the field is its control.
          <label class="cmw-control">
            Page
            <NumberField
              label="Page"
              value={String(state.samples.page_index + 1)}
              step={1}
              onCommit={(text) => text && setPageIndex(clamp(Math.round(+text), 1, pageCount) - 1)}
            />
          </label>
        )}
        <span class="cmw-small" aria-live="polite">
          {page &&
            page.item_count < totalCount &&
            `${formatCount(page.item_count)} of ${formatCount(totalCount)} match.`}
        </span>
        {hasRoundedValues && (
          <Checkbox label="Exact values" value={isExact} onChange={setIsExact} />
        )}
      </div>
      {note && <p class="cmw-small">{note}</p>}
    </div>
  );
}

/** Lists every misclassified sample, and leads to the list, which can be out of view. */
export function AllErrorsPanel() {
  const { store, state } = useView();
  const root = useRef<HTMLDivElement>(null);
  const { can_list_errors, lists_errors, selection_id } = state.samples;
  const isBelow = selection_id !== null && isFullWidthPage(store.messages.value.samples?.content);
  if (!(can_list_errors || isBelow) || store.isStandalone) return null;
  const toggleErrors = () =>
    store.dispatch(
      { type: "set_error_listing", is_shown: !lists_errors },
      { samples: { lists_errors: !lists_errors } },
    );
  function focusList() {
    const list = root.current?.closest(".cmw")?.querySelector(".cmw-sample-browser");
    list?.scrollIntoView({ block: "nearest" });
    list?.querySelector<HTMLElement>("[aria-pressed][tabindex='0']")?.focus();
  }
  return (
    <div ref={root} class="cmw-bar cmw-list-buttons">
      {can_list_errors && (
        <Button
          class="cmw-action cmw-all-errors"
          aria-pressed={lists_errors}
          onClick={toggleErrors}
        >
          All errors
        </Button>
      )}
      {isBelow && (
        <Button class="cmw-action" onClick={focusList}>
          Go to the list ↓
        </Button>
      )}
    </div>
  );
}

/**
 * The current page of the listed samples. A view renders this panel twice: beside the matrix, where
 * only the positions of a cell's samples appear, and with `isFullWidth` under it.
 */
export function SamplesPanel({ isFullWidth = false }: { isFullWidth?: boolean }) {
  const { embedded } = useView().state.samples;
  return embedded ? (
    <EmbeddedPages embedded={embedded} isFullWidth={isFullWidth} />
  ) : (
    <FetchedPage isFullWidth={isFullWidth} />
  );
}

/** The samples that a saved page holds for each selected cell. */
function EmbeddedPages({
  embedded,
  isFullWidth,
}: {
  embedded: EmbeddedSamples;
  isFullWidth: boolean;
}) {
  const { store, state, model } = useView();
  const group = state.comparison.showing;
  const keys =
    group === "fixed" || group === "broken" || group === "common"
      ? [group]
      : model.selectedCells.map((cell) => `${group ? `${group}:` : ""}${cell}`);
  const isShown =
    keys.length > 0 && isFullWidth === isFullWidthPage(Object.values(embedded.pages)[0]);
  // A moved threshold, an edit or another group changes which samples a cell holds.
  const isCurrent = store.isConfirmed("counts", "cells");
  const pages = keys.flatMap((key) => embedded.pages[key] ?? []);
  return (
    <div class="cmw-samples" hidden={!isShown}>
      {isShown &&
        (isCurrent ? (
          pages.map((page) => <PageWithFooter content={page} />)
        ) : (
          <span class="cmw-small">
            This page holds samples only for the matrix that it opens with.
          </span>
        ))}
    </div>
  );
}

function SampleBrowser({ message, isStale }: { message: SamplesMessage; isStale: boolean }) {
  const { store, state } = useView();
  const root = useRef<HTMLDivElement>(null);
  const { content, controls, detail, revision } = message;
  const { lists_errors, open_position } = state.samples;
  useLayoutEffect(() => {
    const wasRequested = lists_errors && store.activeControl?.matches(".cmw-all-errors");
    if (wasRequested && !isStale) root.current?.scrollIntoView({ block: "nearest" });
  }, [message.selection_id, isStale]);
  if (!controls || (!isFullWidthPage(content) && !content.error)) {
    return isStale ? null : <PageWithFooter content={content} />;
  }
  const openSample = (position: number | null) =>
    store.dispatch({ type: "set_open_sample", position }, { samples: { open_position: position } });
  const focusElement = (selector: string) =>
    root.current?.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  return (
    <div ref={root} class="cmw-sample-browser">
      <Toolbar controls={controls} isTable={content.layout === "table"} />
      {!isStale && (
        <div class="cmw-sample-panes">
          <PageWithFooter
            content={content}
            controls={controls}
            onOpen={(position) => {
              openSample(position);
              focusElement(".cmw-sample-detail");
            }}
          />
          {detail && open_position !== null && (
            <Detail
              detail={detail}
              revision={revision}
              sampleCount={content.page?.item_count ?? 0}
              onOpen={openSample}
              onClose={() => {
                focusElement(".cmw-sample-page [aria-pressed=true]");
                openSample(null);
              }}
            />
          )}
        </div>
      )}
    </div>
  );
}

function FetchedPage({ isFullWidth }: { isFullWidth: boolean }) {
  const { store, state, model } = useView();
  const root = useRef<HTMLDivElement>(null);
  // Reading the height during a click would force a second layout.
  const height = useRef(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      height.current = contentRect.height;
    });
    if (root.current) observer.observe(root.current);
    return () => observer.disconnect();
  }, []);
  const message = store.messages.value.samples;
  const { has_samples, selection_id, lists_errors } = state.samples;
  const isConfirmed =
    store.isConfirmed("settings", "selected_cells") && store.isConfirmed("counts", "cells");
  const hasSelection = isConfirmed ? selection_id !== null : model.selectedCells.length > 0;
  const belongsBelow =
    isFullWidthPage(message?.content) ||
    Boolean(message?.controls && message.content.error) ||
    lists_errors;
  const isShown = has_samples && (hasSelection || lists_errors) && isFullWidth === belongsBelow;
  const isCurrent = isConfirmed && message?.selection_id === selection_id;
  return (
    <div
      ref={root}
      class="cmw-samples"
      hidden={!isShown}
      // Keeping the previous height while a page loads prevents a layout shift.
      style={{ minHeight: isCurrent ? undefined : `${height.current}px` }}
    >
      {isShown && message && <SampleBrowser message={message} isStale={!isCurrent} />}
      {isShown && !isCurrent && (
        <KernelPlaceholder subject="The list of samples" progressText="Fetching the samples…" />
      )}
    </div>
  );
}
