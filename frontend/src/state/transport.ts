/** The connection to Python through anywidget's model. A saved page has the model alone. */

import type { Request } from "../protocol.ts";

export interface Model {
  /** Set by a saved page, whose model has no kernel. */
  standalone?: boolean;
  get(name: string): unknown;
  set(name: string, value: unknown): void;
  save_changes(): void;
  send(content: object): void;
  on(event: string, listener: (content: unknown) => void): void;
  off(event: string, listener: (content: unknown) => void): void;
}

export function getTraitName(panelName: string): string {
  return `_${panelName}_payload`;
}

/** Return false if the connection is closed, in which case the host throws. */
function trySending(send: () => void): boolean {
  try {
    send();
    return true;
  } catch {
    return false;
  }
}

export function sendRequest(model: Model, request: Request): boolean {
  return trySending(() => {
    model.set("_request", request);
    model.save_changes();
  });
}

export function sendMessage(model: Model, type: "connect" | "clear_static_output"): boolean {
  return trySending(() => model.send({ type }));
}

async function decompress(base64: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** Decodes payload fields. A field that did not change keeps its identity. */
export class FieldDecoder {
  #lastValues = new Map<string, [encoded: string, decoded: unknown]>();

  async decodePayload(panelName: string, payload: object): Promise<Record<string, unknown>> {
    const fields: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(payload)) {
      const key = `${panelName}.${name}`;
      const encoded: string = value?.gzip ?? JSON.stringify(value);
      if (this.#lastValues.get(key)?.[0] !== encoded) {
        this.#lastValues.set(key, [encoded, value?.gzip ? await decompress(encoded) : value]);
      }
      fields[name] = this.#lastValues.get(key)?.[1];
    }
    return fields;
  }
}
