/**
 * One widget's state, shared by all of its views on the page.
 *
 * The state is Python's last payloads with the patches of unacknowledged actions on top. One request
 * is in transit at a time, so actions apply in order and a drag builds no backlog.
 */

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Action, Messages, Payloads, Response } from "../protocol.ts";
import { FieldDecoder, getTraitName, type Model, sendMessage, sendRequest } from "./transport.ts";

const RESPONSE_TIMEOUT_MS = 3000;

/** The fields that an action is expected to change. */
export type Patch = { [Name in keyof Payloads]?: Partial<Payloads[Name]> };
type Fields = Record<string, Record<string, unknown> | undefined>;

interface PendingAction {
  sequence: number;
  action: Action;
  patch: Fields;
  control: Element | null;
}

export interface Notice {
  text: string;
  isError: boolean;
  /** The control beside which to show the text. */
  control: Element | null;
}

export const UNRESPONSIVE_TEXT =
  "Python is not answering: the kernel is busy or has stopped. What needs it will wait.";

function createLazyRecord<T>(create: (key: string) => T): Record<string, T> {
  return new Proxy<Record<string, T>>(Object.create(null), {
    get: (record, key: string) => (record[key] ??= create(key)),
  });
}

export class Store {
  /** Reading a field subscribes to that field alone. */
  readonly state: Payloads;
  readonly messages = signal<Partial<Messages>>({});
  readonly isStandalone: boolean;
  readonly isUnresponsive = signal(false);
  readonly notice = signal<Notice | null>(null);
  readonly panelNames: string[];
  /** The element that the user last operated. */
  activeControl: Element | null = null;

  #model: Model;
  #confirmed = signal<Fields>({});
  #pending = signal<PendingAction[]>([]);
  #decoder = new FieldDecoder();
  #rawPayloads: Record<string, object> = {};
  #listeners: [event: string, listener: (content: unknown) => void][] = [];
  /** Updates and messages are applied in the order received, although decoding is asynchronous. */
  #tasks: Promise<void> = Promise.resolve();
  #clientId = Math.random().toString(36).slice(2);
  #classRevision = 0;
  #lastSequence = 0;
  #sentSequence = 0;
  #timeoutId: ReturnType<typeof setTimeout> | undefined;

  readonly isBusy = computed(() => !this.isStandalone && this.#pending.value.length > 0);

  constructor(model: Model, isStandalone = Boolean(model.standalone)) {
    this.#model = model;
    this.isStandalone = isStandalone;
    this.panelNames = model.get("_panel_names") as string[];
    this.state = createLazyRecord((panelName) => {
      const fields = createLazyRecord((name) => this.#createField(panelName, name));
      return new Proxy(fields, { get: (_, name: string) => fields[name].value });
    }) as unknown as Payloads;
  }

  async initialize(): Promise<void> {
    const traitNames = [...this.panelNames.map(getTraitName), "_response"];
    this.#listeners = [
      ["msg:custom", (content) => this.#enqueue(() => this.#handleMessage(content))],
      // JupyterLab emits this when the kernel is lost or returns.
      ["comm_live_update", () => this.connect()],
    ];
    for (const name of traitNames) {
      this.#listeners.push([`change:${name}`, () => this.#enqueue(() => this.#readModel())]);
    }
    for (const [event, listener] of this.#listeners) this.#model.on(event, listener);
    this.#enqueue(() => this.#readModel());
    this.connect();
    await this.#tasks;
  }

  close(): void {
    for (const [event, listener] of this.#listeners) this.#model.off(event, listener);
    clearTimeout(this.#timeoutId);
  }

  /** Return whether these fields have the values that Python last sent. */
  isConfirmed<Name extends keyof Payloads>(
    panelName: Name,
    ...names: (keyof Payloads[Name] & string)[]
  ): boolean {
    const confirmed = this.#confirmed.value[panelName];
    return names.every((name) => this.state[panelName][name] === confirmed?.[name]);
  }

  /** Send `action` to Python, and apply `patch` until Python has answered. */
  dispatch(action: Action, patch: Patch = {}): void {
    const pending = this.#pending.peek();
    const control = this.activeControl;
    const entry = { sequence: ++this.#lastSequence, action, patch: patch as Fields, control };
    const last = pending.at(-1);
    const isReplaceable =
      last &&
      last.sequence > this.#sentSequence &&
      (this.isStandalone || (last.action.type === action.type && action.type.startsWith("set_")));
    if (isReplaceable) {
      entry.sequence = --this.#lastSequence;
      entry.patch = { ...last.patch };
      for (const [name, fields] of Object.entries(patch)) {
        entry.patch[name] = { ...last.patch[name], ...fields };
      }
    }
    batch(() => {
      this.#pending.value = [...(isReplaceable ? pending.slice(0, -1) : pending), entry];
      this.notice.value = null;
      if (this.isUnresponsive.peek()) this.#reportTimeout();
    });
    if (this.#timeoutId === undefined || !this.#isRequestInTransit) this.#sendPendingActions();
  }

  /** Show an error beside the control that the user last operated. */
  showError(text: string): void {
    this.notice.value = { text, isError: true, control: this.activeControl };
  }

  clearStaticOutput(): void {
    if (!this.isStandalone) sendMessage(this.#model, "clear_static_output");
  }

  #createField(panelName: string, name: string): ReadonlySignal<unknown> {
    return computed(() => {
      const patched = this.#pending.value.findLast(({ patch }) => name in (patch[panelName] ?? {}));
      return (patched?.patch ?? this.#confirmed.value)[panelName]?.[name];
    });
  }

  get #isRequestInTransit(): boolean {
    return this.#pending.peek().some(({ sequence }) => sequence <= this.#sentSequence);
  }

  #enqueue(task: () => void | Promise<void>): void {
    this.#tasks = this.#tasks.then(task).catch(console.error);
  }

  /** After a timeout this repeats the actions in transit. Python skips those that it applied. */
  #sendPendingActions(): void {
    const pending = this.#pending.peek();
    if (this.isStandalone || !pending.length) return;
    this.#sentSequence = this.#lastSequence;
    const isSent = sendRequest(this.#model, {
      client_id: this.#clientId,
      sequence: this.#sentSequence,
      class_revision: this.#classRevision,
      actions: pending.map(({ action }) => action),
    });
    this.#awaitResponse(isSent);
  }

  /** Ask Python for its messages. */
  connect(): void {
    if (!this.isStandalone) this.#awaitResponse(sendMessage(this.#model, "connect"));
  }

  #awaitResponse(isSent: boolean): void {
    clearTimeout(this.#timeoutId);
    const handleTimeout = () => {
      this.#timeoutId = undefined;
      this.#reportTimeout();
    };
    this.#timeoutId = setTimeout(handleTimeout, isSent ? RESPONSE_TIMEOUT_MS : 0);
  }

  #reportTimeout(): void {
    this.isUnresponsive.value = true;
    const control = this.#pending.peek().at(-1)?.control;
    if (control) this.notice.value = { text: UNRESPONSIVE_TEXT, isError: false, control };
  }

  #handleResponse(): void {
    clearTimeout(this.#timeoutId);
    this.#timeoutId = undefined;
    this.isUnresponsive.value = false;
    if (!this.notice.peek()?.isError) this.notice.value = null;
    this.#sendPendingActions();
  }

  #handleMessage(content: unknown): void {
    const message = (content ?? {}) as { type?: string; name: string; content: unknown };
    if (message.type === "panel") {
      this.messages.value = { ...this.messages.peek(), [message.name]: message.content };
    } else if (message.type === "connected" && !this.#isRequestInTransit) {
      this.#handleResponse();
    }
  }

  async #readModel(): Promise<void> {
    // Read every trait before the first await, so that all belong to one update.
    const response = this.#model.get("_response") as Response | undefined;
    const classRevision = this.#model.get("_class_revision") as number;
    const changedPayloads = this.panelNames
      .map((name) => [name, this.#model.get(getTraitName(name)) as object] as const)
      .filter(([name, payload]) => payload !== this.#rawPayloads[name]);
    const confirmed = { ...this.#confirmed.peek() };
    for (const [name, payload] of changedPayloads) {
      this.#rawPayloads[name] = payload;
      confirmed[name] = await this.#decoder.decodePayload(name, payload);
    }
    const pending = this.#pending.peek();
    const acknowledged = response?.client_id === this.#clientId ? response.sequence : 0;
    // Actions name classes by index, so they are void once the classes have changed.
    const isRevised = classRevision !== this.#classRevision;
    const remaining = pending.filter(({ sequence }) => sequence > acknowledged && !isRevised);
    this.#classRevision = classRevision;
    batch(() => {
      if (changedPayloads.length) this.#confirmed.value = confirmed;
      if (remaining.length === pending.length) return;
      this.#pending.value = remaining;
      const error = acknowledged ? response?.error : null;
      const failed = pending.find(({ sequence }) => sequence === error?.sequence);
      if (error && failed) {
        this.notice.value = { text: error.message, isError: true, control: failed.control };
      }
      if (!this.#isRequestInTransit) this.#handleResponse();
    });
  }
}
