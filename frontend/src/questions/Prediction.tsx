import { useRef } from "preact/hooks";
import { AnswerForm } from "./AnswerForm.tsx";
import { type TraitModel, useTrait } from "./model.ts";

export interface PredictionPayload {
  kind: "prediction";
  options: string[];
}

/** The style sheets hide the cells that follow while `data-committed` is "false". */
export function Prediction({ model, options }: { model: TraitModel; options: string[] }) {
  const [answer, setAnswer] = useTrait<string>(model, "answer");
  const statusRef = useRef<HTMLParagraphElement>(null);
  function commitAnswer(newAnswer: string) {
    setAnswer(newAnswer);
    // The focused control is about to be removed.
    statusRef.current?.focus({ preventScroll: true });
  }
  const controls = options.length ? (
    <div class="cmw-question-options cmw-question-inline">
      {options.map((option) => (
        <button key={option} type="button" onClick={() => commitAnswer(option)}>
          {option}
        </button>
      ))}
    </div>
  ) : (
    <AnswerForm
      label="Your prediction"
      initialText=""
      placeholder="Your prediction"
      buttonText="Commit"
      onSubmit={commitAnswer}
    />
  );
  return (
    <div class="cmw-prediction" data-committed={String(answer !== "")}>
      {!answer && controls}
      <p role="status" tabIndex={-1} ref={statusRef}>
        {answer
          ? `You predicted: ${answer}`
          : "The result below is hidden until you commit to a prediction. It is not marked."}
      </p>
    </div>
  );
}
