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
    const root = attach.call(this, options);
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
# Gives the HTML of the tree as it is shown, or null past `limit` characters.
SNAPSHOT = """
(limit) => {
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
    const written = [...attributes].map(([name, text]) => ` ${name}="${escape(text)}"`);
    return `<${tag}${written.join("")}>`;
  };

  const pieces = [], waiting = document.documentElement ? [document.documentElement] : [];
  let size = 0;
  while (waiting.length) {
    const node = waiting.pop();
    let piece = "";
    if (typeof node === "string") piece = node;
    else if (node instanceof Text) piece = escape(node.data);
    else if (node instanceof Element && !dropped.has(nameOf(node))) {
      const tag = nameOf(node);
      piece = opening(node, tag);
      if (!empty.has(tag)) waiting.push(`</${tag}>`);
      if (tag === "script") {
        if (/json/i.test(node.type)) waiting.push(node.textContent.replaceAll("<", "\\\\u003c"));
      } else {
        const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
        const children = slotted.length ? slotted : childrenOf(shadowOf(node) || node);
        for (let index = children.length; index--; ) waiting.push(children[index]);
      }
    }
    if ((size += piece.length) > limit) return null;
    pieces.push(piece);
  }
  return "<!DOCTYPE html>" + pieces.join("");
}
"""
