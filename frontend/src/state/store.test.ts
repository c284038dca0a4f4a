import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Store } from "./store.ts";

class FakeModel extends EventEmitter {
  values = {
    _panel_names: ["settings"],
    _class_revision: 0,
    _settings_payload: { metric_key: "a" },
  };
  requests = [];
  get = (name) => this.values[name];
  set = (_, request) => this.requests.push(request);
  save_changes() {}
  send() {}

  async respond(values, error = null) {
    const { client_id, sequence } = this.requests.at(-1);
    Object.assign(this.values, values, { _response: { client_id, sequence, error } });
    this.emit("change:_response");
    await setImmediate();
  }
}

async function createStore(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const model = new FakeModel();
  const store = new Store(model);
  await store.initialize();
  const setMetric = (key) =>
    store.dispatch({ type: "set_metric", key }, { settings: { metric_key: key } });
  return { model, store, setMetric };
}

test("only consecutive unsent actions of one type merge", async (context) => {
  const { model, store, setMetric } = await createStore(context);
  for (const key of "bcd") setMetric(key);
  store.dispatch({ type: "set_average", average: "macro" });
  setMetric("e");
  await model.respond({ _settings_payload: { metric_key: "b" } });
  const requests = model.requests.map(({ actions }) => actions.map((x) => x.key ?? x.average));
  assert.deepEqual(requests, [["b"], ["d", "macro", "e"]]);
  assert.equal(store.state.settings.metric_key, "e");
});

test("a rejected action is rolled back and reported", async (context) => {
  const { model, store, setMetric } = await createStore(context);
  setMetric("b");
  await model.respond({}, { sequence: 1, message: "Rejected." });
  assert.deepEqual([store.state.settings.metric_key, store.notice.value.text], ["a", "Rejected."]);
});

test("after a timeout the next request repeats the unacknowledged actions", async (context) => {
  const { model, store, setMetric } = await createStore(context);
  setMetric("b");
  context.mock.timers.tick(3000);
  assert.ok(store.isUnresponsive.value);
  setMetric("c");
  assert.deepEqual([model.requests[1].sequence, model.requests[1].actions.length], [2, 2]);
  await model.respond({ _settings_payload: { metric_key: "c" } });
  assert.deepEqual([store.isUnresponsive.value, store.isBusy.value], [false, false]);
});

test("new classes discard the pending actions", async (context) => {
  const { model, store, setMetric } = await createStore(context);
  for (const key of "bc") setMetric(key);
  await model.respond({ _class_revision: 1 });
  assert.deepEqual([store.state.settings.metric_key, model.requests.length], ["a", 1]);
});
