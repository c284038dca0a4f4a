/** The state of one rendered view of a widget, which every panel reads through `useView`. */

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { CellCoefficients, CellPattern } from "../core/coefficients.ts";
import { type ClassRegions, createHighlight } from "../core/highlight.ts";
import type { Cell, Payloads } from "../protocol.ts";
import type { MatrixModel } from "./matrix_model.ts";
import type { Store } from "./store.ts";

/** What the pointer or the keyboard focus is on. */
export interface HoverTarget {
  /** Highlighted instead of the selected metric. */
  step?: ClassRegions<CellCoefficients>;
  /** All other cells are dimmed. */
  term?: ClassRegions<CellPattern>;
}

export class View {
  readonly store: Store;
  readonly state: Payloads;
  readonly model: MatrixModel;
  readonly hoveredCell = signal<Cell | null>(null);
  /** A digit typed on the grid, which starts an edit in the count field. */
  readonly typedDigit = signal<string | null>(null);
  /** Moves the keyboard focus to the heatmap that was last used. */
  focusGrid = () => {};

  /** A removed element emits no leave event, so a target expires with the explanation. */
  #hover = signal<[HoverTarget, unknown] | null>(null);
  #hoverTarget = computed(() => {
    const [target, explanation] = this.#hover.value ?? [];
    return explanation === this.model.explanation ? target : undefined;
  });

  readonly highlight = computed(() => {
    const { explanation } = this.model;
    const target = this.#hoverTarget.value;
    const regions = target?.step ?? {
      coefficients: explanation.getCoefficients(),
      classIndex: explanation.highlightClass,
    };
    const isExcluded = target?.step ? null : explanation.isExcluded;
    return { ...createHighlight(regions, target?.term ?? null), isExcluded };
  });

  constructor(model: MatrixModel) {
    this.model = model;
    this.store = model.store;
    this.state = model.store.state;
  }

  /** Return the listeners that highlight `getTarget()` while an element is hovered or focused. */
  createHoverHandlers(getTarget: () => HoverTarget) {
    const start = () => {
      this.#hover.value = [getTarget(), this.model.explanation];
    };
    const end = () => {
      this.#hover.value = null;
    };
    return { onPointerEnter: start, onFocusIn: start, onPointerLeave: end, onFocusOut: end };
  }
}

export const ViewContext = createContext<View | null>(null);

export function useView(): View {
  return useContext(ViewContext) as View;
}
