import { useEffect, useRef, useState } from "preact/hooks";
import { QUESTION_EVENT, type TraitModel, useTrait } from "./model.ts";

interface ProgressItem {
  id: string;
  is_done: boolean;
}

export interface ProgressPayload {
  kind: "progress";
  items: ProgressItem[];
}

/** Counts what Python has recorded and what the page's own question widgets show as done. */
export function Progress({ model, items }: { model: TraitModel; items: ProgressItem[] }) {
  const rootRef = useRef<HTMLDivElement>(null);
  const [doneIds, setDoneIds] = useTrait<string[]>(model, "_done_ids");
  const [pageIds, setPageIds] = useState<string[]>([]);
  useEffect(() => {
    function findQuestionIds(selector: string) {
      const lesson = rootRef.current?.closest(".jp-Notebook") ?? document;
      const elements = lesson.querySelectorAll<HTMLElement>(selector);
      return Array.from(elements, ({ dataset }) => dataset.questionId as string);
    }
    function readQuestions() {
      setPageIds(findQuestionIds("[data-question-id]"));
      const newIds = findQuestionIds('[data-done="true"]').filter((id) => !doneIds.includes(id));
      if (newIds.length) setDoneIds([...doneIds, ...newIds]);
    }
    readQuestions();
    addEventListener(QUESTION_EVENT, readQuestions);
    return () => removeEventListener(QUESTION_EVENT, readQuestions);
  }, [doneIds]);
  const statuses = items.map(({ id, is_done }) => {
    if (is_done || doneIds.includes(id)) return "done";
    return model.standalone && !pageIds.includes(id) ? "notebook only" : "to do";
  });
  const doneCount = statuses.filter((status) => status === "done").length;
  const totalCount = statuses.filter((status) => status !== "notebook only").length;
  return (
    <div class="cmw-progress" ref={rootRef}>
      <p role="status">
        {doneCount} of {totalCount} questions done
      </p>
      <ul>
        {statuses.map((status, index) => (
          <li key={index} data-status={status}>
            {status === "done" && "✓ "}Exercise {index + 1}: {status}
          </li>
        ))}
      </ul>
    </div>
  );
}
