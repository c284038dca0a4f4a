// Mounts each widget of a page over a model that has no kernel, and remembers the reader's answers.

const staticUrl = new URL(".", document.currentScript.src);
const storagePrefix = `cmwidget:${location.pathname}:`;
const modulesByBundleId = new Map();

/** Load a bundle's script and styles, and return its anywidget definition. */
async function loadBundle(bundleId) {
  const element = document.createElement("script");
  element.src = new URL(`bundles/${bundleId}.js`, staticUrl);
  await new Promise((resolve, reject) => {
    element.addEventListener("load", resolve);
    element.addEventListener("error", reject);
    document.head.append(element);
  });
  const { script, styles } = globalThis.cmwidgetBundles[bundleId];
  document.head.appendChild(document.createElement("style")).textContent = styles;
  const blob = new Blob([script], { type: "text/javascript" });
  return (await import(URL.createObjectURL(blob))).default;
}

/** Return the browser's storage, or a substitute where the reader has blocked it. */
function getStorage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

/** Return a model with no kernel. With a `storageKey`, changed traits outlast the page. */
function createModel(state, storageKey) {
  const storage = storageKey ? getStorage() : {};
  const changes = JSON.parse(storage[storageKey] ?? "{}");
  return {
    standalone: true,
    get: (name) => changes[name] ?? state[name],
    set(name, value) {
      changes[name] = value;
    },
    save_changes() {
      storage[storageKey] = JSON.stringify(changes);
    },
    on() {},
    off() {},
    send() {},
  };
}

async function mountWidget(el) {
  const { bundle: bundleId, storageKey } = el.dataset;
  if (!modulesByBundleId.has(bundleId)) modulesByBundleId.set(bundleId, loadBundle(bundleId));
  const definition = await modulesByBundleId.get(bundleId);
  const state = JSON.parse(el.querySelector("script").textContent);
  const model = createModel(state, storageKey && storagePrefix + storageKey);
  el.replaceChildren();
  const widget = typeof definition === "function" ? await definition() : definition;
  await widget.initialize?.({ model });
  await widget.render({ model, el });
}

function clearAnswers() {
  const storage = getStorage();
  for (const key of Object.keys(storage)) {
    if (key.startsWith(storagePrefix)) delete storage[key];
  }
  location.reload();
}

/** Widgets follow the class "dark", and the theme's "auto" setting follows the system. */
function followSystemTheme() {
  const darkScheme = matchMedia("(prefers-color-scheme: dark)");
  const applyTheme = () =>
    document.body.classList.toggle(
      "dark",
      document.body.dataset.theme === "auto" && darkScheme.matches,
    );
  darkScheme.addEventListener("change", applyTheme);
  new MutationObserver(applyTheme).observe(document.body, { attributeFilter: ["data-theme"] });
  applyTheme();
}

async function mountPage() {
  followSystemTheme();
  await Promise.all(Array.from(document.querySelectorAll(".site-widget"), mountWidget));
  const progress = document.querySelector(".cmw-progress");
  if (progress) {
    const button = document.createElement("button");
    button.className = "clear-answers";
    button.textContent = "Clear my answers to this lesson";
    button.addEventListener("click", clearAnswers);
    progress.closest(".site-widget").after(button);
  }
  document.body.dataset.mounted = "true";
}

mountPage();
