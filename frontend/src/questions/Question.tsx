import { useEffect } from "preact/hooks";
import { AnswerForm } from "./AnswerForm.tsx";
import { checkNumber, type Feedback, type NumberKey } from "./answers.ts";
import { FeedbackMessage } from "./FeedbackMessage.tsx";
import { QUESTION_EVENT, type TraitModel, useTrait } from "./model.ts";

export type QuestionPayload = { id: string; prompt: string } & (
  | { kind: "number"; matrix_html: string; key: NumberKey }
  | { kind: "choice"; options: { letter: string; text: string; feedback: Feedback }[] }
);

function checkAnswer(question: QuestionPayload, answer: string): Feedback | undefined {
  if (question.kind === "number") return answer ? checkNumber(answer, question.key) : undefined;
  return question.options.find((option) => option.letter === answer)?.feedback;
}

export function Question({ model, question }: { model: TraitModel; question: QuestionPayload }) {
  const [answer, setAnswer] = useTrait<string>(model, "answer");
  const [isDone, setIsDone] = useTrait<boolean>(model, "is_done");
  const feedback = checkAnswer(question, answer);
  useEffect(() => {
    dispatchEvent(new Event(QUESTION_EVENT));
  }, [isDone]);
  function submitAnswer(newAnswer: string) {
    setAnswer(newAnswer);
    if (checkAnswer(question, newAnswer)?.status === "right") setIsDone(true);
  }
  return (
    <fieldset data-question-id={question.id} data-done={String(isDone)}>
      <legend>{question.prompt}</legend>
      {question.kind === "number" ? (
        <>
          {/* Python has escaped the class names in this table. */}
          <div
            class="cmw-question-table"
            dangerouslySetInnerHTML={{ __html: question.matrix_html }}
          />
          <AnswerForm
            label="Your answer"
            initialText={answer}
            placeholder="A number, fraction or percentage"
            buttonText="Check"
            onSubmit={submitAnswer}
          />
        </>
      ) : (
        <div class="cmw-question-options">
          {question.options.map(({ letter, text }) => (
            <button
              key={letter}
              type="button"
              aria-pressed={letter === answer}
              onClick={() => submitAnswer(letter)}
            >
              ({letter}) {text}
            </button>
          ))}
        </div>
      )}
      <FeedbackMessage feedback={feedback} />
    </fieldset>
  );
}
