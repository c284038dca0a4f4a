/** What a list and the open sample both show of a sample. */

import type { SampleItem } from "../../protocol.ts";
import { useView } from "../../state/view.ts";

function highlightMarks({ text = "", marks = [] }: SampleItem) {
  const characters = [...text];
  const bounds = [0, ...marks.flat()];
  return bounds.map((start, index) => {
    const segment = characters.slice(start, bounds[index + 1]).join("");
    return index % 2 ? <mark>{segment}</mark> : segment;
  });
}

export function Preview({ item }: { item: SampleItem }) {
  const { source_index, thumbnail, text, error } = item;
  return (
    <>
      {thumbnail && (
        <img
          src={thumbnail.source}
          alt={`Sample ${source_index}`}
          class={thumbnail.is_pixelated ? "cmw-pixelated" : undefined}
        />
      )}
      {(error ?? text) && <div class="cmw-sample-text">{error ?? highlightMarks(item)}</div>}
    </>
  );
}

/** The review's decision on a sample, if there is one. */
export function DecisionTag({ sourceIndex }: { sourceIndex: number }) {
  const { store, model } = useView();
  const decision = store.messages.value.review?.decisions[sourceIndex];
  if (!decision) return null;
  const texts = {
    relabel: `now ${model.names[decision.class_index ?? 0]}`,
    confirm: "confirmed",
    exclude: "excluded",
  };
  return <span class="cmw-decision">{texts[decision.kind]}</span>;
}
