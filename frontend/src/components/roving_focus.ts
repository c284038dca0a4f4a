import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../core/numeric.ts";

const KEY_OFFSETS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};

/**
 * Return the props of a container whose buttons are one Tab stop, with arrow keys between them.
 * With `selectsOnFocus`, as in a radio group, the keys also wrap around and click.
 */
export function useRovingFocus<T extends HTMLElement = HTMLDivElement>(selectsOnFocus = false) {
  const ref = useRef<T>(null);
  const getButtons = () => [...(ref.current?.querySelectorAll("button") ?? [])];
  function updateTabStop() {
    const buttons = getButtons();
    const tabStop =
      buttons.find((button) => button.matches(":focus")) ??
      buttons.find((button) =>
        button.matches("[aria-checked=true], [aria-selected=true], [aria-pressed=true]"),
      ) ??
      buttons[0];
    for (const button of buttons) button.tabIndex = button === tabStop ? 0 : -1;
  }
  useLayoutEffect(updateTabStop);
  function onKeyDown(event: KeyboardEvent) {
    const buttons = getButtons();
    const index = buttons.indexOf(event.target as HTMLButtonElement);
    if (!(event.key in KEY_OFFSETS) || index < 0) return;
    event.preventDefault();
    const target = index + KEY_OFFSETS[event.key];
    const wraps = selectsOnFocus && Number.isFinite(target);
    const next = buttons.at(wraps ? target % buttons.length : clamp(target, 0, buttons.length - 1));
    next?.focus();
    if (selectsOnFocus) next?.click();
  }
  return { ref, onKeyDown, onFocusIn: updateTabStop };
}
