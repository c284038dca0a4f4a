import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface NumberFieldProps {
  label: string;
  value: string;
  step: number | "any";
  placeholder?: string;
  /** Receives the text as typed. The browser gives an empty text for anything but a number. */
  onCommit: (text: string) => void;
  /** Called after Enter or Escape. */
  onFinish?: () => void;
  /** When this becomes a text, the field takes the focus and an edit starts with that text. */
  initialText?: string | null;
}

/** A field that shows `value` except during an edit. Enter or blur commits, and Escape cancels. */
export function NumberField(props: NumberFieldProps) {
  const { label, value, step, placeholder, onCommit, onFinish, initialText } = props;
  const input = useRef<HTMLInputElement>(null);
  const isEditing = useRef(false);
  const [, setEditCount] = useState(0);
  useLayoutEffect(() => {
    const element = input.current;
    if (element && !isEditing.current && element.value !== value) element.value = value;
  });
  useLayoutEffect(() => {
    if (!initialText || !input.current) return;
    input.current.focus();
    // Assigning a different value moves the caret to its end.
    input.current.value = "";
    input.current.value = initialText;
    isEditing.current = true;
  }, [initialText]);
  function endEdit(shouldCommit: boolean) {
    if (!isEditing.current || !input.current) return;
    isEditing.current = false;
    if (shouldCommit) onCommit(input.current.value);
    // Rendering restores `value` if the text was rejected or cancelled.
    setEditCount((count) => count + 1);
  }
  return (
    <input
      ref={input}
      type="number"
      aria-label={label}
      // A value between two steps is valid.
      aria-invalid={false}
      step={step}
      placeholder={placeholder}
      onInput={() => {
        isEditing.current = true;
      }}
      onChange={() => endEdit(true)}
      onBlur={() => endEdit(true)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== "Escape") return;
        event.preventDefault();
        endEdit(event.key === "Enter");
        onFinish?.();
      }}
    />
  );
}
