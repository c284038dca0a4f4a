import { useRef } from "preact/hooks";

interface Props {
  label: string;
  initialText: string;
  placeholder: string;
  buttonText: string;
  onSubmit(text: string): void;
}

/** A text field and a button. Blank text is not submitted. */
export function AnswerForm({ label, initialText, placeholder, buttonText, onSubmit }: Props) {
  const inputRef = useRef<HTMLInputElement>(null);
  function handleSubmit(event: Event) {
    event.preventDefault();
    onSubmit(inputRef.current?.value.trim() ?? "");
  }
  function handleKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.isComposing) return;
    // JupyterLab cancels the implicit submission.
    event.preventDefault();
    inputRef.current?.form?.requestSubmit();
  }
  return (
    <form onSubmit={handleSubmit}>
      <input
        aria-label={label}
        ref={inputRef}
        defaultValue={initialText}
        placeholder={placeholder}
        required
        pattern=".*\S.*"
        maxLength={300}
        autocomplete="off"
        onKeyDown={handleKeyDown}
      />
      <button type="submit">{buttonText}</button>
    </form>
  );
}
