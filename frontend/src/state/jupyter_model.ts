/** The Jupyter widget model behind anywidget's proxy, for two things that the proxy hides. */

interface CommMessage {
  content: { data: { method: string } };
}

interface JupyterModel {
  comm_live: boolean;
  comm?: {
    on_msg(handler: (message: CommMessage) => unknown): void;
    send(data: { method: string }): void;
  };
  _handle_comm_msg(message: CommMessage): Promise<void>;
}

interface ModelProxy {
  standalone?: boolean;
  get(name: string): unknown;
  set(name: string, value: unknown): unknown;
}

/** Return undefined in a host that has its own kind of model, such as marimo or a saved page. */
export function findJupyterModel(proxy: ModelProxy): JupyterModel | undefined {
  if (proxy.standalone) return;
  // Backbone's `set` returns the model. Assigning the current value changes nothing.
  const model = proxy.set("_anywidget_id", proxy.get("_anywidget_id")) as JupyterModel | undefined;
  return model?._handle_comm_msg && model;
}

/**
 * anywidget 0.11 discards every message from Python, permanently, if a widget's module takes more
 * than two seconds to initialize. If that happens, bypass its handler and request the state again.
 */
export function recoverFromSlowStart(model: JupyterModel | undefined, onRecover?: () => void) {
  model?._handle_comm_msg({ content: { data: { method: "probe" } } }).catch(() => {
    const baseClass: JupyterModel = Object.getPrototypeOf(Object.getPrototypeOf(model));
    model.comm?.on_msg((message) => baseClass._handle_comm_msg.call(model, message));
    model.comm?.send({ method: "request_state" });
    onRecover?.();
  });
}
