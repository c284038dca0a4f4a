import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../core/numeric.ts";
import { useView } from "../state/view.ts";

const GAP = 6;
/** Leaves room for a host's status bar. */
const VIEWPORT_MARGIN = 36;
const TIMEOUT_NOTICE_DURATION_MS = 6000;

/** An error or a timeout, beside the control that caused it. */
export function NoticePopup() {
  const { store } = useView();
  const popup = useRef<HTMLDivElement>(null);
  const notice = store.notice.value;
  useLayoutEffect(() => {
    const element = popup.current;
    const root = element?.parentElement;
    if (!element || !root || !notice) return;
    const control = notice.control?.isConnected ? notice.control : root.querySelector(":focus");
    // The control can belong to another view of the same widget.
    element.hidden = control !== null && !root.contains(control);
    const [rootBox, box] = [root, control ?? root].map((each) => each.getBoundingClientRect());
    const { offsetWidth: width, offsetHeight: height } = element;
    const maxTop = Math.min(innerHeight - VIEWPORT_MARGIN, rootBox.bottom) - height;
    const above = box.top - GAP - height;
    const top = box.bottom + GAP <= maxTop ? box.bottom + GAP : above > 0 ? above : maxTop;
    element.style.top = `${top - rootBox.top}px`;
    element.style.left = `${clamp(box.left - rootBox.left, GAP, rootBox.width - width - GAP)}px`;
    if (notice.isError) return;
    const timeoutId = setTimeout(() => {
      store.notice.value = null;
    }, TIMEOUT_NOTICE_DURATION_MS);
    return () => clearTimeout(timeoutId);
  }, [notice]);
  return (
    <div ref={popup} class="cmw-notice" role="alert">
      {notice?.text}
    </div>
  );
}
