import { useLayoutEffect, useState } from "preact/hooks";
import { type Counts, ROLES } from "../core/counts.ts";
import { buildMatrixRows, formatCsv, type Row } from "../core/csv.ts";
import { createRange } from "../core/numeric.ts";
import { useView, type View } from "../state/view.ts";
import { Button } from "./controls.tsx";
import "./downloads.css";

function saveFile(extension: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = `confusion-matrix.${extension}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Return the counts of the displayed matrix, of both compared models, or of each label. */
function buildRows({ model, state }: View): Row[] {
  const { label_view: labelView, labels, comparison, heatmap } = state;
  const { names, counts } = model;
  if (labelView.showing === "labels" && labelView.label_index === null) {
    const rows = labels.names.map((name, i) => [name, ...ROLES.map((x) => labels.regions[x][i])]);
    return [["label", ...ROLES], ...rows];
  }
  const hasAllClasses = heatmap.row_classes.length === names.length;
  const order = hasAllClasses ? heatmap.row_classes : createRange(names.length);
  const build = (each: Counts) => buildMatrixRows(each, names, order, heatmap.axis_names);
  if (!comparison.first_cells) return build(counts);
  const tables = [model.createCounts(comparison.first_cells), counts].map(build);
  const rows = tables.flatMap((table, index) =>
    table.slice(1).map((row) => [comparison.model_names[index], ...row]),
  );
  return [["model", ...tables[0][0]], ...rows];
}

/** One button, which reveals a button for each file format. */
export function Downloads() {
  const view = useView();
  const { store } = view;
  const [isOpen, setIsOpen] = useState(false);
  const [requestIds] = useState(() => new Set<string>());
  useLayoutEffect(
    () =>
      store.messages.subscribe(({ downloads = [] }) => {
        for (const { request_id, image_format, content } of downloads) {
          if (!requestIds.delete(request_id)) continue;
          saveFile(
            image_format,
            Uint8Array.from(atob(content), (character) => character.charCodeAt(0)),
          );
        }
      }),
    [],
  );
  const renderImageButton = (image_format: "svg" | "png") => (
    <Button
      isDisabled={store.isStandalone}
      onClick={() => {
        const request_id = String(Math.random());
        requestIds.add(request_id);
        store.dispatch({ type: "download_image", request_id, image_format });
      }}
    >
      {image_format.toUpperCase()}
    </Button>
  );
  return (
    <div class="cmw-downloads cmw-small">
      <Button aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        Download
      </Button>
      {isOpen && (
        <>
          {renderImageButton("svg")}
          {renderImageButton("png")}
          <Button onClick={() => saveFile("csv", formatCsv(buildRows(view)))}>CSV</Button>
        </>
      )}
    </div>
  );
}
