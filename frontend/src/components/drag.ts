/** Return the listeners that report a press or drag as x and y from 0 to 1, with y upward. */
export function createDragHandlers(onDrag: (x: number, y: number) => void) {
  function handlePointer(event: PointerEvent) {
    const element = event.currentTarget as Element;
    const isPress = event.type === "pointerdown" && event.button === 0;
    if (isPress && !(event.target as Element).closest("button")) {
      element.setPointerCapture(event.pointerId);
    }
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { left, bottom, width, height } = element.getBoundingClientRect();
    onDrag((event.clientX - left) / width, (bottom - event.clientY) / height);
  }
  return { onPointerDown: handlePointer, onPointerMove: handlePointer };
}
