/** matplotlib's image, under a layer that handles input and draws the highlight. */

import { useComputed } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Counts } from "../../core/counts.ts";
import { buildDifferenceData, buildHeatmapData } from "../../core/heatmap_data.ts";
import { computeHeatmapStyle } from "../../core/heatmap_style.ts";
import { type Highlight, POOLED_CLASS } from "../../core/highlight.ts";
import { type Cell, MAX_GRID_SIZE } from "../../protocol.ts";
import { useView } from "../../state/view.ts";
import { GridLayer } from "./grid_layer.tsx";
import { type LayerProps, toPercent } from "./layer.tsx";
import { OverviewLayer } from "./overview_layer.tsx";
import { PIXEL_RATIO, paintCells } from "./paint_cells.ts";
import { SuperclassLines } from "./superclass_lines.tsx";
import "./heatmap.css";

const RINGED_CONFUSION_COUNT = 5;
/** In CSS pixels. No image is wider than this. */
const MAX_IMAGE_WIDTH = 640;
const AXIS_TITLE_SIZE = 24;
/** A click this soon after a zoom, at the same position, is the second half of a double click. */
const DOUBLE_CLICK_MS = 1500;
const DOUBLE_CLICK_DISTANCE = 5;

interface HeatmapProps {
  counts: Counts;
  /** If set, the heatmap shows `counts` minus these. */
  baseline?: Counts;
  highlight: Highlight;
  onSelect: LayerProps["onSelect"];
  /** The index in the message's images. */
  imageIndex?: number;
  label?: string;
  hasCaptions?: boolean;
  hasClassButtons?: boolean;
}

/** An invisible button over each class label. */
function ClassButtons() {
  const { model, state } = useView();
  const { width, height, left_margin, top_margin, cell_size } = state.heatmap.geometry;
  const isMarked = model.hasManyClasses && !state.settings.average;
  return (
    <div class="cmw-class-buttons">
      {model.axes.classes.map((classes, axis) =>
        classes.map((classIndex, bin) => {
          if (classIndex === POOLED_CLASS) return null;
          const offset = bin * cell_size;
          const [x, y, boxWidth, boxHeight] = axis
            ? [left_margin + offset, AXIS_TITLE_SIZE, cell_size, top_margin - AXIS_TITLE_SIZE]
            : [AXIS_TITLE_SIZE, top_margin + offset, left_margin - AXIS_TITLE_SIZE, cell_size];
          const label = `Make ${model.names[classIndex]} the positive class`;
          return (
            <button
              type="button"
              tabIndex={-1}
              title={label}
              aria-label={label}
              aria-current={(isMarked && classIndex === model.positiveIndex) || undefined}
              style={{
                left: toPercent(x / width),
                top: toPercent(y / height),
                width: toPercent(boxWidth / width),
                height: toPercent(boxHeight / height),
              }}
              onClick={() => model.setPositiveClass(classIndex)}
            />
          );
        }),
      )}
    </div>
  );
}

/** Report the width of the enclosing `data-heatmap-column`, so that Python lays out for it. */
function useWidthReport(isEnabled: boolean) {
  const { store, state } = useView();
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const column = root.current?.closest("[data-heatmap-column]");
    if (!column || !isEnabled || store.isStandalone) return;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const isWide = contentRect.width >= MAX_IMAGE_WIDTH;
      const width = isWide ? null : 10 * Math.floor(contentRect.width / 10);
      if (width === 0 || width === state.heatmap.max_width) return;
      store.activeControl = null;
      store.dispatch({ type: "set_max_width", width }, { heatmap: { max_width: width } });
    });
    observer.observe(column);
    return () => observer.disconnect();
  }, []);
  return root;
}

export function Heatmap(props: HeatmapProps) {
  const { counts, baseline, highlight, onSelect, imageIndex = 0 } = props;
  const { label = "Confusion matrix", hasCaptions = true, hasClassButtons = true } = props;
  const view = useView();
  const { model, store, state } = view;
  const { axes } = model;
  const { geometry, axes_image, image_id, axis_names } = state.heatmap;
  const { normalize, hide_diagonal: hideDiagonal } = state.settings;
  const data = useMemo(() => {
    const options = { normalize, hideDiagonal };
    return baseline
      ? buildDifferenceData(baseline, counts, axes, options)
      : buildHeatmapData(counts, axes, options);
  }, [counts, baseline, axes, normalize, hideDiagonal]);
  const style = useMemo(() => computeHeatmapStyle(data, geometry), [data, geometry]);
  const isOverview = axes.size > MAX_GRID_SIZE;
  const ringedCells = useMemo(
    () => (isOverview && !baseline ? counts.findTopConfusions(RINGED_CONFUSION_COUNT) : []),
    [counts, isOverview],
  );

  // The canvas shows the cells until matplotlib's image of the same state has loaded.
  const message = useComputed(() => store.messages.value.heatmap).value;
  const isConfirmed =
    store.isConfirmed("counts", "cells") &&
    store.isConfirmed("settings", "normalize", "hide_diagonal");
  const image = isConfirmed && message?.image_id === image_id && message.images[imageIndex];
  const [loadedImage, setLoadedImage] = useState("");
  const isImageCurrent = image === loadedImage;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (context) paintCells(context, data, style, geometry);
  }, [style, isImageCurrent]);

  // A new size replaces the layer, and with it the focused element.
  const root = useWidthReport(imageIndex === 0);
  const hadFocus = root.current?.querySelector("[role=gridcell]:focus");
  useLayoutEffect(() => {
    if (hadFocus && !hadFocus.isConnected) {
      const cursor = root.current?.querySelector<HTMLElement>('[role=gridcell][tabindex="0"]');
      cursor?.focus({ preventScroll: true });
    }
  });

  const zoomClick = useRef<MouseEvent | null>(null);
  function handleZoom(center: Cell, event: MouseEvent | KeyboardEvent) {
    zoomClick.current = event instanceof MouseEvent && !store.isStandalone ? event : null;
    model.setZoom(center);
  }
  function ignoreSecondClick(event: MouseEvent) {
    const first = zoomClick.current;
    zoomClick.current = null;
    if (!first || event.timeStamp - first.timeStamp > DOUBLE_CLICK_MS) return;
    const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    if (distance < DOUBLE_CLICK_DISTANCE) event.stopPropagation();
  }

  const { width, height, left_margin, top_margin, cell_size } = geometry;
  const layerProps = { label, data, style, highlight, hasCaptions, onSelect };
  return (
    <div ref={root} class="cmw-heatmap" style={{ width: `${width}px` }}>
      <div class="cmw-heatmap-image">
        <img
          src={axes_image}
          alt={`${label}: rows are ${axis_names[0]}, columns are ${axis_names[1]}`}
          width={width}
          height={height}
          draggable={false}
          decoding="sync"
        />
        {image && (
          <img
            class="cmw-settled"
            src={image}
            alt=""
            decoding="sync"
            onLoad={() => setLoadedImage(image)}
          />
        )}
        {!isImageCurrent && (
          <canvas ref={canvas} width={width * PIXEL_RATIO} height={height * PIXEL_RATIO} />
        )}
      </div>
      {hasClassButtons && !isOverview && !state.classes.is_positive_class_fixed && <ClassButtons />}
      <div
        class="cmw-cells"
        style={{
          left: toPercent(left_margin / width),
          top: toPercent(top_margin / height),
          width: toPercent((axes.size * cell_size) / width),
          height: toPercent((axes.size * cell_size) / height),
        }}
        onClickCapture={ignoreSecondClick}
      >
        <SuperclassLines />
        {isOverview ? (
          <OverviewLayer
            key={axes.size}
            {...layerProps}
            ringedCells={ringedCells.map((cell) => [cell, counts.getCount(cell)])}
            onZoom={handleZoom}
          />
        ) : (
          <GridLayer key={axes.size} {...layerProps} />
        )}
      </div>
    </div>
  );
}
