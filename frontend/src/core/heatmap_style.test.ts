import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, createCounts, vectors } from "../../vectors.ts";
import { buildDifferenceData, buildHeatmapData, HeatmapAxes } from "./heatmap_data.ts";
import { computeHeatmapStyle } from "./heatmap_style.ts";

/** A slate PNG stores every fifth level of green. */
const MAX_GREEN_ERROR = 3;

for (const [index, { payloads, heatmaps }] of vectors.heatmaps.entries()) {
  test(`the heatmaps of comparison ${index} match matplotlib's`, () => {
    const { settings, heatmap, comparison } = payloads;
    const [first, second] = [
      createCounts(payloads, comparison.first_cells),
      createCounts(payloads),
    ];
    const axes = new HeatmapAxes(heatmap, first.classCount);
    const options = { normalize: settings.normalize, hideDiagonal: settings.hide_diagonal };
    const datasets = [
      buildHeatmapData(first, axes, options),
      buildHeatmapData(second, axes, options),
      buildDifferenceData(first, second, axes, options),
    ];
    for (const [imageIndex, data] of datasets.entries()) {
      const expected = heatmaps[imageIndex];
      const style = computeHeatmapStyle(data, heatmap.geometry);
      assert.equal(data.counts.join(), expected.counts.join());
      if (expected.columnTotals) assert.deepEqual(data.columnTotals, expected.columnTotals);
      assert.deepEqual(style.labels, expected.labels);
      assertClose(style.fontSize, expected.fontSize, 1e-3);
      for (const [cellIndex, green] of expected.colors.entries()) {
        const actual = Number.parseInt(style.getColor(cellIndex).slice(3, 5), 16);
        assert.ok(Math.abs(actual - green) <= MAX_GREEN_ERROR, `${actual} is not ${green}`);
      }
    }
  });
}
