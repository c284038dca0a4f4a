/** The anywidget module of a view: the store, the theme, and the card around the panels. */

import { useSignal, useSignalEffect } from "@preact/signals";
import { type ComponentChildren, type FunctionComponent, render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { findJupyterModel, recoverFromSlowStart } from "../state/jupyter_model.ts";
import { MatrixModel } from "../state/matrix_model.ts";
import { Store, UNRESPONSIVE_TEXT } from "../state/store.ts";
import type { Model } from "../state/transport.ts";
import { useView, View, ViewContext } from "../state/view.ts";
import { Downloads } from "./downloads.tsx";
import { NoticePopup } from "./notice_popup.tsx";
import "./define_view.css";

/** JupyterLab and Voilà, marimo and saved pages, VS Code, static sites, Colab. */
const DARK_THEME_SELECTOR = `[data-jp-theme-light="false"], .dark, .vscode-dark,
  [data-theme="dark"], html[theme="dark"] body`;
const THEME_ATTRIBUTES = ["class", "data-jp-theme-light", "data-theme", "theme"];

function useDarkTheme(): boolean {
  const isDark = useSignal(document.body.matches(DARK_THEME_SELECTOR));
  useLayoutEffect(() => {
    const observer = new MutationObserver(() => {
      isDark.value = document.body.matches(DARK_THEME_SELECTOR);
    });
    for (const element of [document.body, document.documentElement]) {
      observer.observe(element, { attributeFilter: THEME_ATTRIBUTES });
    }
    return () => observer.disconnect();
  }, []);
  return isDark.value;
}

function Footer() {
  const { store, state } = useView();
  const { embedded } = state.samples;
  return (
    <>
      {state.classes.notices.map((notice) => (
        <p class="cmw-note">{notice}</p>
      ))}
      <div class="cmw-status cmw-small" aria-live="polite">
        {store.isStandalone && "A saved copy. Controls that need Python are off."}
        {embedded && ` It holds up to ${embedded.max_count} of the samples in each cell.`}
        {store.isUnresponsive.value && UNRESPONSIVE_TEXT}
      </div>
      {store.panelNames.includes("downloads") && <Downloads />}
    </>
  );
}

function Card({ children }: { children: ComponentChildren }) {
  const { store } = useView();
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // In JupyterLab's output area, the stylesheet hides the static figure.
    const isInOutputArea = root.current?.closest(".jp-OutputArea-child");
    if (root.current?.isConnected && !isInOutputArea) store.clearStaticOutput();
  }, []);
  useSignalEffect(() => {
    const isBusy = store.isBusy.value;
    root.current?.toggleAttribute("data-busy", isBusy);
  });
  const recordControl = ({ target }: Event) => {
    store.activeControl = target as Element;
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the listeners only observe controls.
    <div
      ref={root}
      class={`cmw tex2jax_ignore mathjax_ignore${useDarkTheme() ? " cmw-dark" : ""}`}
      data-lm-suppress-shortcuts="true"
      onPointerDownCapture={recordControl}
      onKeyDownCapture={recordControl}
      onInputCapture={recordControl}
      // Notebook 7 matches its shortcuts on the focused element, before any listener runs.
      onFocusIn={({ target }) =>
        (target as Element).setAttribute("data-lm-suppress-shortcuts", "true")
      }
      onKeyDown={(event) => {
        if (event.key !== "Tab" && !event.ctrlKey && !event.metaKey) event.stopPropagation();
      }}
    >
      {children}
      <Footer />
      <NoticePopup />
    </div>
  );
}

/** Return the default export of a view's entry point, which `widget/bundles.py` calls. */
export function defineView(Panels: FunctionComponent) {
  return (stylesheet: string) => {
    let matrixModel: MatrixModel;
    return {
      async initialize({ model }: { model: Model }) {
        const jupyterModel = findJupyterModel(model);
        // A model that was restored from a notebook's saved state has no comm.
        const store = new Store(model, model.standalone || jupyterModel?.comm_live === false);
        recoverFromSlowStart(jupyterModel, () => store.connect());
        matrixModel = new MatrixModel(store);
        await store.initialize();
        return () => store.close();
      },
      render({ el }: { el: HTMLElement }) {
        const container = el.appendChild(document.createElement("div"));
        render(
          <ViewContext.Provider value={new View(matrixModel)}>
            <style>{stylesheet}</style>
            <Card>
              <Panels />
            </Card>
          </ViewContext.Provider>,
          container,
        );
        return () => {
          render(null, container);
          container.remove();
        };
      },
    };
  };
}
