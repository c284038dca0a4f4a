import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface DisclosureProps {
  summary: string;
  isInitiallyOpen?: boolean;
  children: ComponentChildren;
}

/** A section whose content is rendered only while it is open. */
export function Disclosure({ summary, isInitiallyOpen = false, children }: DisclosureProps) {
  const [isOpen, setIsOpen] = useState(isInitiallyOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
