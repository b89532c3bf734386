/* generator: "pinwheel browse" */
/* The pages read well without this. It adds ages, the page's own address, copying and the filter. */
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function age(date) {
  const seconds = (Date.now() - date) / 1000;
  const units = { year: 31557600, month: 2629800, day: 86400, hour: 3600, minute: 60 };
  const unit = Object.keys(units).find((name) => Math.abs(seconds) >= units[name]);
  if (!unit) return "just now";
  return new Intl.RelativeTimeFormat("en").format(-Math.trunc(seconds / units[unit]), unit);
}

function showAges() {
  for (const time of all("time")) {
    time.title ||= time.textContent;
    time.textContent = age(new Date(time.dateTime));
  }
}

function quoteForShell(word) {
  return /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function fillAddresses() {
  for (const address of all("[data-index][data-unknown]")) {
    const url = new URL(address.dataset.index, location.href);
    url.username = url.password = "";
    address.textContent = quoteForShell(url.href);
  }
  byId("address-note")?.remove();
}

/* Plain HTTP, as many internal mirrors are served, has no navigator.clipboard. */
async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}

function enableCopying() {
  for (const button of all("[data-copy]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      const copied = await copy(byId(button.dataset.copy));
      button.className = "used";
      button.textContent = byId("copy-status").textContent = copied ? "Copied" : "Selected";
      setTimeout(() => {
        button.textContent = "Copy";
        byId("copy-status").textContent = "";
      }, 2000);
    });
  }
}

/* As in project names, case and the choice of "-", "_" or "." do not count. */
const fold = (text) => text.toLowerCase().replace(/[-_.]+/g, "-");

function applyFilter(rows, query, kind) {
  const words = fold(query).split(/[\s=]+/).filter(Boolean);
  let count = 0;
  for (const { row, text } of rows) {
    row.hidden = !(row.dataset.is.includes(kind) && words.every((word) => text.includes(word)));
    count += !row.hidden;
  }
  byId("matches").textContent = words.length || kind ? `${count} shown, out of` : "";
  byId("no-match").hidden = count > 0;
}

/* The filter lives in the address, so that a view can be shared and survives a reload. */
function rememberFilter(form) {
  const url = new URL(location.href);
  url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", url);
}

function enableFilter(form) {
  const { q, show } = form.elements;
  const rows = all(".releases tbody tr").map((row) => ({ row, text: fold(row.textContent) }));
  const apply = () => applyFilter(rows, q.value, show.value);
  const update = () => {
    apply();
    rememberFilter(form);
  };
  const clear = () => {
    form.reset();
    update();
  };

  const saved = new URLSearchParams(location.search);
  q.value = saved.get("q") ?? "";
  show.value = saved.get("show") ?? "";
  apply();
  form.hidden = false;
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && form.contains(event.target)) clear();
    if (event.key !== "/" || event.target === q || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    q.focus();
  });
  /* A link to a project must not lead to a row that is filtered out. */
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#project-"]');
    if (!link) return;
    event.preventDefault();
    clear();
    location.hash = link.hash;
    byId(link.hash.slice(1))?.scrollIntoView();
  });
}

showAges();
setInterval(showAges, 60_000);
fillAddresses();
enableCopying();
if (byId("filter")) enableFilter(byId("filter"));
