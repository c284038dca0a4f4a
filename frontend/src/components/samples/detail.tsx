/** One sample in full, with the controls and the keys that review it. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../../core/format.ts";
import { clamp } from "../../core/numeric.ts";
import type { DecisionKind, SampleDetail } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { Combobox } from "../combobox.tsx";
import { Button } from "../controls.tsx";
import { DecisionTag, Preview } from "./preview.tsx";

interface DetailProps {
  detail: SampleDetail;
  /** Of the list in which `detail` has its position. */
  revision: number;
  sampleCount: number;
  onOpen: (position: number) => void;
  onClose: () => void;
}

function TopClasses({ detail }: { detail: SampleDetail }) {
  const { names } = useView().model;
  return (
    <ol class="cmw-top-classes" aria-label="Top classes">
      {detail.top_classes.map(({ class_index, text, probability }) => (
        <li style={{ "--proportion": `${100 * (probability ?? 0)}%` }}>
          <span>
            {names[class_index]}
            {class_index === detail.actual_index && " (actual)"}
          </span>
          {text}
        </li>
      ))}
    </ol>
  );
}

export function Detail({ detail, revision, sampleCount, onOpen, onClose }: DetailProps) {
  const { store, state, model } = useView();
  const root = useRef<HTMLElement>(null);
  const focusRoot = () => root.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    focusRoot();
    root.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const review = store.messages.value.review;
  const { item, suggested_index, actual_index = 0 } = detail;
  const canReview = item && review && !review.unavailable_reason;
  // Keys can arrive before the next render, and before Python's next sample.
  const getPosition = (offset = 0) =>
    clamp((state.samples.open_position ?? 0) + offset, 0, sampleCount - 1);
  const moveBy = (offset: number) => () => onOpen(getPosition(offset));
  const undoDecision = () => store.dispatch({ type: "undo_decision" });

  function decideSample(kind: DecisionKind | "clear", class_index: number | null = null) {
    store.dispatch(
      { type: "decide_sample", revision, position: getPosition(), kind, class_index },
      { samples: { open_position: getPosition(kind === "clear" ? 0 : 1) } },
    );
    focusRoot();
  }

  function handleKeyDown(event: KeyboardEvent) {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.target instanceof HTMLInputElement) {
      if (event.key === "Escape") focusRoot();
      return;
    }
    const navigation = { arrowleft: moveBy(-1), arrowright: moveBy(1), escape: onClose };
    const decisions = {
      a: () => decideSample("relabel"),
      r: () => root.current?.querySelector("input")?.focus(),
      c: () => decideSample("confirm"),
      x: () => decideSample("exclude"),
      u: undoDecision,
    };
    // A held key must not decide on samples that nobody saw.
    const handlers: Record<string, () => void> =
      canReview && !event.repeat ? { ...navigation, ...decisions } : navigation;
    const handler = handlers[event.key.toLowerCase()];
    if (!handler || isModified) return;
    event.preventDefault();
    handler();
  }

  const renderAction = (text: string, key: string, onClick: () => void, isDisabled = false) => (
    <Button class="cmw-action" aria-keyshortcuts={key} onClick={onClick} isDisabled={isDisabled}>
      {text} <kbd aria-hidden>{key}</kbd>
    </Button>
  );
  const positionText = `${formatCount(detail.position + 1)} of ${formatCount(sampleCount)}`;
  return (
    <section
      ref={root}
      class="cmw-sample-detail"
      aria-label="Open sample"
      tabIndex={-1}
      onKeyDown={handleKeyDown}
    >
      <div class="cmw-pager">
        <span aria-live="polite">
          {item && <b>#{item.source_index} </b>}
          {positionText} {item && <DecisionTag sourceIndex={item.source_index} />}
        </span>
        <Button aria-label="Previous sample" isDisabled={!detail.position} onClick={moveBy(-1)}>
          ←
        </Button>
        <Button
          aria-label="Next sample"
          isDisabled={detail.position + 1 >= sampleCount}
          onClick={moveBy(1)}
        >
          →
        </Button>
        <Button aria-label="Close the sample" onClick={onClose}>
          ×
        </Button>
      </div>
      {canReview && (
        <div class="cmw-review-actions">
          {renderAction(`Confirm ${model.names[actual_index]}`, "C", () => decideSample("confirm"))}
          {renderAction(
            suggested_index == null
              ? "No suggestion"
              : `Relabel as ${model.names[suggested_index]}`,
            "A",
            () => decideSample("relabel"),
            suggested_index == null,
          )}
          {renderAction("Exclude", "X", () => decideSample("exclude"))}
          {model.names.length > 2 && (
            <Combobox
              label="Relabel as… (R)"
              options={model.names}
              emptyText="No class matches."
              onSelect={(classIndex) => decideSample("relabel", classIndex)}
            />
          )}
          {renderAction("Undo", "U", undoDecision, !review.can_undo)}
          {review.decisions[item.source_index] && (
            <Button class="cmw-action" onClick={() => decideSample("clear")}>
              Clear decision
            </Button>
          )}
        </div>
      )}
      {review?.unavailable_reason && <p class="cmw-small">{review.unavailable_reason}</p>}
      {/* biome-ignore lint/a11y: a scrollable region must be reachable by keyboard. */}
      <div class="cmw-sample-body" tabIndex={0} role="group" aria-label="Sample values">
        {item && <Preview item={item} />}
        {detail.top_classes.length > 0 && <TopClasses detail={detail} />}
        <dl>{detail.fields.flatMap(([name, text]) => [<dt>{name}</dt>, <dd>{text}</dd>])}</dl>
      </div>
    </section>
  );
}
