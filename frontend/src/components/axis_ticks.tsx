import { computeTicks, formatTick, scaleToUnit } from "../core/numeric.ts";

/** Round tick labels under a horizontal axis. */
export function AxisTicks({ limits }: { limits: readonly number[] }) {
  const [low, high] = limits;
  const findTicks = (intervalCount: number) =>
    computeTicks(low, high, intervalCount).filter((tick) => tick >= low && tick <= high);
  const hasLongLabels = findTicks(6).some((tick) => formatTick(tick).length > 6);
  return (
    <div class="cmw-ticks" aria-hidden="true">
      {findTicks(hasLongLabels ? 3 : 6).map((tick) => (
        <span style={{ left: `${100 * scaleToUnit(tick, limits)}%` }}>{formatTick(tick)}</span>
      ))}
    </div>
  );
}
