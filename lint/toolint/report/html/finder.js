// The box that jumps to a role, tool or rule. The page is whole without it.
// Names come from users' files, so they are only ever set as textContent.
"use strict";
const MOST_MATCHES = 50;
const finder = document.getElementById("finder");
const box = finder.querySelector("input");
const list = document.getElementById("matches");
// "find orders" matches find_orders and findOrders.
const plain = (name) => name.toLowerCase().replace(/[\s_.-]/g, "");
const entries = [...document.querySelectorAll("details[data-name]")].map((fold) => ({
  name: fold.dataset.name,
  key: plain(fold.dataset.name),
  hint: `${fold.className} \u00b7 ${fold.dataset.hint}`,
  id: fold.lastElementChild.id,
}));
let matches = [];
let chosen = 0;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function search() {
  const query = plain(box.value);
  const words = box.value.split(/\s+/).map(plain);
  const rank = ({ key }) => (key === query ? 0 : key.startsWith(query) ? 1 : 2);
  const all = entries.filter(({ key }) => words.every((word) => key.includes(word))).sort((a, b) => rank(a) - rank(b));
  matches = all.slice(0, MOST_MATCHES);
  list.replaceChildren(...matches.map(option));
  if (!all.length) list.append(element("li", "No role, tool or rule has that in its name."));
  if (all.length > MOST_MATCHES) list.append(element("li", `and ${all.length - MOST_MATCHES} more`));
  expand(true);
  choose(0);
}

function option(entry, index) {
  const item = element("li", "");
  item.id = `match-${index}`;
  item.setAttribute("role", "option");
  item.append(element("code", entry.name), element("span", entry.hint));
  item.addEventListener("click", () => jump(entry));
  return item;
}

function expand(isOpen) {
  list.hidden = !isOpen;
  box.setAttribute("aria-expanded", isOpen);
  box.removeAttribute("aria-activedescendant");
}

function choose(index) {
  if (!matches.length) return;
  list.children[chosen]?.removeAttribute("aria-selected");
  chosen = (index + matches.length) % matches.length;
  const item = list.children[chosen];
  item.setAttribute("aria-selected", true);
  box.setAttribute("aria-activedescendant", item.id);
  list.scrollTop = item.offsetTop - list.clientHeight / 2;
}

function jump(entry) {
  location.hash = entry.id;
  reveal();
}

// Older browsers don't unfold what a link points into, and none moves the focus to the fold's own line.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  const isEntry = target.matches(".inside");
  const focused = isEntry ? target.previousElementSibling : target;
  if (focused.tabIndex < 0) focused.tabIndex = -1;
  focused.focus({ preventScroll: true });
  (isEntry ? target.parentElement : target).scrollIntoView();
}

box.addEventListener("input", search);
box.addEventListener("blur", () => expand(false));
box.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (step && list.hidden) search();
  else if (step) choose(chosen + step);
  else if (event.key === "Enter" && list.hidden) search();
  else if (event.key === "Enter" && matches.length) jump(matches[chosen]);
  else if (event.key === "Escape") box.blur();
  else return;
  event.preventDefault();
});
list.addEventListener("mousedown", (event) => event.preventDefault()); // a blur would hide the list before the click
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.focus({ preventScroll: true });
  box.select();
});
// Not on hashchange, so that Back returns to where the reader was.
document.addEventListener("click", (event) => event.target.closest("a") && setTimeout(reveal));
finder.hidden = false;
reveal();
