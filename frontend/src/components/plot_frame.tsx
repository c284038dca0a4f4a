import type { ComponentChildren } from "preact";
import { formatTick } from "../core/numeric.ts";
import "./plot_frame.css";

interface PlotFrameProps {
  title?: string;
  xLabel: string;
  yLabel: string;
  xLimits: readonly number[];
  yLimits: readonly number[];
  /** An element of the class `cmw-curve-plot`. */
  children: ComponentChildren;
}

function renderAxis(className: string, label: string, [low, high]: readonly number[]) {
  return (
    <div class={className}>
      <span>{formatTick(low)}</span>
      <span>{label}</span>
      <span>{formatTick(high)}</span>
    </div>
  );
}

/** The title and the two labeled axes around a plot. */
export function PlotFrame({ title, xLabel, yLabel, xLimits, yLimits, children }: PlotFrameProps) {
  return (
    <div class="cmw-curve">
      {title && <div class="cmw-chart-title">{title}</div>}
      {renderAxis("cmw-y-axis", yLabel, yLimits)}
      {children}
      {renderAxis("cmw-x-axis", xLabel, xLimits)}
    </div>
  );
}
