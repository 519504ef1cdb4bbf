"""The JavaScript that runs in a tab."""

# Runs before each document's own scripts. What it removes is closed at the network level too.
WATCH = """
(() => {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
    delete window[name];
  window.print = () => {};
  let changes = 0;
  const timers = new Set();
  const observer = new MutationObserver(() => changes++);
  const watch = (root) =>
    observer.observe(root, {subtree: true, childList: true, characterData: true});
  watch(document);
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, {...options, mode: "open"});
    watch(root);
    return root;
  };
  // A search box often waits for a pause in the typing before it asks.
  const set = window.setTimeout, clear = window.clearTimeout;
  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (delay > 50 && delay <= 1500) {
      timers.add(id);
      set(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => { timers.delete(id); clear(id); };
  Object.defineProperty(window, "__formhunter", {
    value: () => [`${performance.timeOrigin} ${changes}`,
                  timers.size > 0 || document.readyState !== "complete"],
  });
})();
"""

ACTIVITY = "() => window.__formhunter ? window.__formhunter() : ['', false]"
# Numbers what can be pressed or filled in. An element keeps its number for as long as it lives.
MARK = """
([stamp, first]) => {
  const things = `input, select, textarea, button, a, label, summary, iframe, frame, li[tabindex],
    [role=button], [role=combobox], [role=option], [role^=menuitem], [aria-haspopup]`;
  const state = window.__formhunterMarks ??= {numbers: new WeakMap(), last: first};
  const roots = [document];
  for (const root of roots)
    for (const each of root.querySelectorAll("*")) {
      if (each.shadowRoot instanceof ShadowRoot) roots.push(each.shadowRoot);
      if (!Element.prototype.matches.call(each, things) && !/-button$/.test(each.localName))
        continue;
      if (!state.numbers.has(each)) state.numbers.set(each, ++state.last);
      each.setAttribute(stamp, state.numbers.get(each));
    }
}
"""
# Gives the HTML of the tree as it is shown, or null past `limit` characters. Components that act
# as buttons and selects are written as such, so that forms are read and judged in one way.
SNAPSHOT = """
([limit, isFramed]) => {
  const names = (text) => new Set(text.split(" "));
  const empty = names("area base br col embed frame hr img input link meta source track wbr");
  const dropped = names("noscript template style");
  const neverShown = names("head title meta link base script option optgroup datalist area");
  const entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"};
  const escape = (text) => text.replace(/[&<>"]/g, (mark) => entities[mark]);
  // A form's controls shadow its properties: <input name="attributes">.
  const getter = (type, name) => {
    const get = Object.getOwnPropertyDescriptor(type.prototype, name).get;
    return (node) => get.call(node);
  };
  const attributesOf = getter(Element, "attributes"), nameOf = getter(Element, "localName");
  const childrenOf = getter(Node, "childNodes"), shadowOf = getter(Element, "shadowRoot");

  const shownIn = (node) => {
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return slotted.length ? slotted : childrenOf(shadowOf(node) || node);
  };
  const within = (node) => [...shownIn(node)].filter((each) => each instanceof Element)
    .flatMap((each) => [each, ...within(each)]);

  const isButton = (node, tag) => tag.includes("-") &&
    (tag.endsWith("-button") || node.getAttribute("role") === "button") &&
    !/radio|toggle/.test(tag) && !within(node).some((each) => each.matches("button, a, input"));
  const optionsOf = (node, tag) => {
    if (node.getAttribute("role") !== "combobox" || tag === "select") return "";
    if (tag === "input" ? !node.readOnly : node.querySelector("input, select")) return "";
    const list = node.getRootNode().getElementById(node.getAttribute("aria-controls"));
    const options = list ? within(list).filter((each) => each.matches("[role=option]")) : [];
    const isOn = (each) => each.getAttribute("aria-selected") === "true";
    const written = options.map((each) => {
      const text = each.textContent.trim();
      const value = each.getAttribute("value") ?? each.dataset.value ?? text;
      return `<option value="${escape(value)}"${isOn(each) ? " selected" : ""}>${escape(text)}`;
    });
    return (options.length && !options.some(isOn) ? '<option value="">' : "") + written.join("");
  };

  // Each shadow root has IDs of its own, and a component may keep its field's name on itself.
  const scopes = new Map();
  const fromComponent = (node, tag, attributes) => {
    const root = node.getRootNode();
    if (!(root instanceof ShadowRoot)) return;
    if (!scopes.has(root))
      scopes.set(root, root.querySelector("input, select, textarea") && `-${scopes.size}`);
    for (const key of scopes.get(root) ? ["id", "for", "aria-labelledby"] : [])
      if (attributes.has(key))
        attributes.set(key, attributes.get(key).replace(/\\S+/g, `$&${scopes.get(root)}`));
    if (!["input", "select", "textarea", "button"].includes(tag) || node.form) return;
    const inherit = (key, from) => attributes.get(key) || !root.host.getAttribute(from) ||
      attributes.set(key, root.host.getAttribute(from));
    if (tag === "button" && root.querySelector("input, select, textarea"))
      return attributes.set("type", "button");
    inherit(tag === "button" ? "type" : "name", tag === "button" ? "type" : "name");
    inherit("aria-label", "label");
    inherit("aria-label", "aria-label");
  };

  const opening = (node, tag) => {
    const attributes = new Map([...attributesOf(node)].map((each) => [each.name, each.value]));
    const flag = (name, on) => on ? attributes.set(name, "") : attributes.delete(name);
    if (!neverShown.has(tag) && !(tag === "input" && node.type === "hidden")) {
      const style = getComputedStyle(node);
      flag("hidden", style.display === "none" || style.visibility !== "visible");
    }
    if (node instanceof HTMLOptionElement) flag("selected", node.selected);
    if (node instanceof HTMLInputElement) {
      if (node.type === "checkbox" || node.type === "radio") flag("checked", node.checked);
      else if (node.value !== node.defaultValue) attributes.set("value", node.value);
    }
    fromComponent(node, tag, attributes);
    if (tag !== nameOf(node)) {
      flag("readonly", false);
      if (tag === "button" && attributes.get("type") !== "submit") attributes.set("type", "button");
    }
    // A custom select keeps its value in a box that nobody can reach.
    if (tag === "input" && node.type === "text" && node.tabIndex < 0 && node.ariaHidden === "true")
      attributes.set("type", "hidden");
    for (const key of isFramed ? ["href", "action"] : []) {
      const url = attributes.get(key) ?? "";
      if (/^[^#]/.test(url) && URL.canParse(url, node.baseURI))
        attributes.set(key, new URL(url, node.baseURI).href);
    }
    const written = [...attributes].map(([name, text]) => ` ${name}="${escape(text)}"`);
    return `<${tag}${written.join("")}>`;
  };

  const top = isFramed ? document.body : document.documentElement;
  const pieces = [], waiting = top ? [top] : [];
  let size = 0;
  while (waiting.length) {
    const node = waiting.pop();
    let piece = "";
    if (typeof node === "string") piece = node;
    else if (node instanceof Text) piece = escape(node.data);
    else if (node instanceof Element && !dropped.has(nameOf(node))) {
      const own = nameOf(node), options = optionsOf(node, own);
      const isBody = isFramed && node === top;
      const tag = options ? "select" : isButton(node, own) ? "button" : isBody ? "div" : own;
      piece = opening(node, tag);
      if (!empty.has(tag)) waiting.push(`</${tag}>`);
      if (tag === "script") {
        if (/json/i.test(node.type)) waiting.push(node.textContent.replaceAll("<", "\\\\u003c"));
      } else if (options) waiting.push(options);
      else if (tag !== "iframe") {
        const children = shownIn(node);
        for (let index = children.length; index--; ) waiting.push(children[index]);
      }
    }
    if ((size += piece.length) > limit) return null;
    pieces.push(piece);
  }
  return (isFramed ? "" : "<!DOCTYPE html>") + pieces.join("");
}
"""
