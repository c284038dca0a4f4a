import { useView } from "../../state/view.ts";

/** Lines between the top-level superclasses, on each axis where they are contiguous. */
export function SuperclassLines() {
  const { axes, counts } = useView().model;
  const { superclassIndices } = counts;
  if (!superclassIndices) return null;
  const segments = axes.classes.flatMap((classes, axis) => {
    const superclasses = classes.map((classIndex) => superclassIndices[classIndex]);
    const starts = superclasses.flatMap((superclass, index) =>
      index && superclass !== superclasses[index - 1] ? index : [],
    );
    if (starts.length !== new Set(superclasses).size - 1) return [];
    return starts.map((start) => (axis ? `M${start} 0V${axes.size}` : `M0 ${start}H${axes.size}`));
  });
  return (
    <svg
      class="cmw-highlight"
      aria-hidden="true"
      preserveAspectRatio="none"
      viewBox={`0 0 ${axes.size} ${axes.size}`}
    >
      <path class="cmw-superclass-lines" d={segments.join("")} />
    </svg>
  );
}
