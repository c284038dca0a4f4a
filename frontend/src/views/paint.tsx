import { defineView } from "../components/define_view.tsx";
import { PaintPanel } from "../panels/paint.tsx";

export default defineView(PaintPanel);
