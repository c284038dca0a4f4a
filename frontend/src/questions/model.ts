import { useEffect, useState } from "preact/hooks";

/** The part of anywidget's model that these widgets use. */
export interface TraitModel {
  /** Set on the site, where there is no kernel. */
  standalone?: boolean;
  get(name: string): unknown;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, callback: () => void): void;
  off(event: string, callback: () => void): void;
}

/** Dispatched on `window` after a question has rendered or become done. */
export const QUESTION_EVENT = "cmwidget-question";

/** Return a trait's value and a setter, as `useState` does. */
export function useTrait<T>(model: TraitModel, name: string): [T, (value: T) => void] {
  const [value, setValue] = useState(model.get(name) as T);
  useEffect(() => {
    const readValue = () => setValue(model.get(name) as T);
    readValue();
    model.on(`change:${name}`, readValue);
    return () => model.off(`change:${name}`, readValue);
  }, [model, name]);
  function setTrait(newValue: T) {
    setValue(newValue);
    model.set(name, newValue);
    model.save_changes();
  }
  return [value, setTrait];
}
