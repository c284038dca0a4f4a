import { useView } from "../state/view.ts";

interface KernelPlaceholderProps {
  /** A singular noun phrase for what is missing. */
  subject: string;
  /** Shown, after a short delay, while Python is working. */
  progressText: string;
}

/** Stands in for a result that only Python can compute. */
export function KernelPlaceholder({ subject, progressText }: KernelPlaceholderProps) {
  const { store } = useView();
  if (store.isStandalone) return <span class="cmw-small">{subject} needs Python.</span>;
  if (store.isUnresponsive.value) {
    return <span class="cmw-small">{subject} needs Python, which is not answering.</span>;
  }
  return <span class="cmw-small cmw-delayed">{progressText}</span>;
}
