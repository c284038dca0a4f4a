/** The entry of every widget in cmwidget/exercises/question_widgets.py. */

import { render } from "preact";
import { findJupyterModel, recoverFromSlowStart } from "../state/jupyter_model.ts";
import { type TraitModel, useTrait } from "./model.ts";
import { Prediction, type PredictionPayload } from "./Prediction.tsx";
import { Progress, type ProgressPayload } from "./Progress.tsx";
import { Question, type QuestionPayload } from "./Question.tsx";
import "./question.css";

function LessonWidget({ model }: { model: TraitModel }) {
  const [payload] = useTrait<QuestionPayload | PredictionPayload | ProgressPayload>(
    model,
    "_question",
  );
  return (
    <div class="cmw-question tex2jax_ignore mathjax_ignore" data-lm-suppress-shortcuts="true">
      {payload.kind === "prediction" ? (
        <Prediction model={model} options={payload.options} />
      ) : payload.kind === "progress" ? (
        <Progress model={model} items={payload.items} />
      ) : (
        <Question model={model} question={payload} />
      )}
    </div>
  );
}

export default {
  initialize({ model }: { model: TraitModel }) {
    recoverFromSlowStart(findJupyterModel(model));
  },
  render({ model, el }: { model: TraitModel; el: HTMLElement }) {
    render(<LessonWidget model={model} />, el);
    return () => render(null, el);
  },
};
