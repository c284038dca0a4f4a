/** East, south, west and north, as [x, y]. */
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
/** For each direction: where a cell's clockwise edge starts, relative to its top left corner. */
const EDGE_ORIGINS = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
/** Turning right first keeps cells that touch only at a corner in separate loops. */
const TURNS = [1, 0, 3];

/** Return the rounded outline of the cells in the row-major `mask`, as an SVG path in cells. */
export function traceOutline(
  mask: Uint8Array,
  columnCount: number,
  inset: number,
  radius: number,
): string {
  const isInside = (x: number, y: number) =>
    x >= 0 && x < columnCount && y >= 0 && mask[y * columnCount + x] > 0;
  function isEdge(x: number, y: number, direction: number): boolean {
    const [cellX, cellY] = [x - EDGE_ORIGINS[direction][0], y - EDGE_ORIGINS[direction][1]];
    const [outwardX, outwardY] = DIRECTIONS[(direction + 3) % 4];
    return isInside(cellX, cellY) && !isInside(cellX + outwardX, cellY + outwardY);
  }
  // Every loop has an eastward edge, so only those are recorded.
  const visited = new Set<number>();
  let path = "";
  for (let index = 0; index < mask.length; index++) {
    if (!mask[index] || mask[index - columnCount] || visited.has(index)) continue;
    let [x, y, direction] = [index % columnCount, Math.floor(index / columnCount), 0];
    let command = "M";
    while (direction !== 0 || !visited.has(y * columnCount + x)) {
      if (direction === 0) visited.add(y * columnCount + x);
      const [dx, dy] = DIRECTIONS[direction];
      x += dx;
      y += dy;
      const next = TURNS.map((turn) => (direction + turn) % 4).find((to) => isEdge(x, y, to)) ?? 0;
      if (next !== direction) {
        const [nextX, nextY] = DIRECTIONS[next];
        const [cornerX, cornerY] = [x - inset * (dy + nextY), y + inset * (dx + nextX)];
        const [start, ...curve] = [
          [cornerX - radius * dx, cornerY - radius * dy],
          [cornerX, cornerY],
          [cornerX + radius * nextX, cornerY + radius * nextY],
        ].map((point) => point.map((coordinate) => +coordinate.toFixed(3)).join(" "));
        path += `${command}${start}Q${curve.join(" ")}`;
        command = "L";
      }
      direction = next;
    }
    path += "Z";
  }
  return path;
}
