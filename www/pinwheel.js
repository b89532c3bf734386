/* generator: "pinwheel browse" */
/* The pages read well without this. It adds ages, the page's own address, copying, the filter
 * and the picker. */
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

/* A form lives in the address, so that a view can be shared and survives a reload. */
function remember(form) {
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
    remember(form);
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

/* Negative if `a` is earlier. Only the parts that `a` has count, so 525 is as good as 525.60. */
function compareVersions(a, b) {
  const others = b.split(".");
  return a.split(".").map((part, i) => part - (others[i] ?? 0)).find(Boolean) ?? 0;
}

/* How an index suits the machine. With a rank of 0 it does not. */
function judge(offer, { accelerator, chip, driver, platform }) {
  const { accelerator: builtFor, driver: lowest } = offer.dataset;
  const served = [...offer.querySelectorAll("data")].find((data) => data.value === platform);
  if (builtFor && builtFor !== accelerator) return { rank: 0 };
  if (!served) return { rank: 0, look: "none", label: `no ${platform}` };
  if (!chip || !builtFor) return { rank: builtFor ? 4 : 1 };
  const support = Object.fromEntries(served.dataset.support.split(" ").map((s) => s.split(":")));
  if (support[chip] === "none") return { rank: 0, look: "none", label: "no code for this GPU" };
  if (driver && lowest && compareVersions(driver, lowest) < 0)
    return { rank: 0, look: "none", label: `needs driver ${lowest}` };
  if (support[chip] === "native") return { rank: 4, look: "native", label: "runs" };
  if (support[chip] === "jit") return { rank: 3, look: "jit", label: "compiles on first use" };
  return { rank: 2, look: "", label: "GPU not checked" };
}

/* The better fit first, then the safer stage, then the newer CUDA or ROCm. */
function compareChoices(a, b) {
  const risk = ({ offer }) => ["experimental", "legacy", "deprecated"].indexOf(offer.dataset.stage);
  return (
    b.rank - a.rank ||
    risk(a) - risk(b) ||
    compareVersions(b.offer.dataset.version, a.offer.dataset.version)
  );
}

const channelOf = (offer) => offer.closest(".channel").dataset.channel;

function advise(best, choices, machine) {
  if (!best) {
    const others = choices.map(({ offer }) => offer.querySelector("a").textContent);
    return others.length
      ? `No index of this channel suits that machine. These do: ${others.join(", ")}.`
      : "No index here suits that machine.";
  }
  const { offer, rank } = best;
  const [name, headline] = ["a", ".headline"].map((s) => offer.querySelector(s).textContent);
  const sentences = [`Use ${name}, which has ${headline}.`];
  if (machine.chip && offer.dataset.driver)
    sentences.push(`It needs driver ${offer.dataset.driver} or later.`);
  if (rank === 3) sentences.push("The driver compiles its code on first use, which can take minutes.");
  if (machine.chip && rank < 3) sentences.push("Whether it has code for that GPU is not known.");
  return sentences.join(" ");
}

function applyPicker(form) {
  const { gpu, driver, platform, channel } = form.elements;
  const machine = { ...gpu.selectedOptions[0].dataset, platform: platform.value };
  machine.driver = machine.chip && driver.value.trim();
  driver.disabled = Boolean(gpu.value) && !machine.chip;
  const isUnclear = machine.driver && !/^\d{3,}(\.\d+)*$/.test(machine.driver);
  const isAsked = gpu.value && !isUnclear;
  const judged = all(".offer").map((offer) => ({ offer, ...(isAsked && judge(offer, machine)) }));
  const choices = judged.filter(({ rank }) => rank).sort(compareChoices);
  const best = choices.find(({ offer }) => channelOf(offer) === channel.value);
  for (const { offer, look, label } of judged) {
    const verdict = { hidden: !label, textContent: label, className: `badge verdict ${look}` };
    Object.assign(offer.querySelector(".verdict"), verdict);
    offer.classList.toggle("chosen", offer === best?.offer);
  }
  byId("commands").hidden = !best;
  for (const part of best ? all("#commands .arguments") : [])
    part.replaceWith(best.offer.querySelector(".arguments").cloneNode(true));
  if (isAsked) byId("advice").textContent = advise(best, choices, machine);
  else if (isUnclear) byId("advice").textContent = "Give the driver as nvidia-smi does: 535.183.01.";
  else byId("advice").textContent = "Choose your GPU to get the line that installs for it.";
}

/* It has nothing to ask unless some index is for an accelerator. */
function enablePicker(form) {
  const accelerators = new Set(all(".offer:has(data)").map((offer) => offer.dataset.accelerator));
  if (!["cuda", "rocm", "xpu"].some((kind) => accelerators.has(kind))) return;
  if (accelerators.has("")) accelerators.add("cpu");
  for (const option of form.querySelectorAll("option[data-accelerator]"))
    if (!accelerators.has(option.dataset.accelerator)) option.remove();
  for (const group of form.querySelectorAll("optgroup:not(:has(option))")) group.remove();
  for (const platform of new Set(all(".offer data").map((data) => data.value)))
    form.elements.platform.add(new Option(platform));

  for (const [name, value] of [["channel", "stable"], ...new URLSearchParams(location.search)]) {
    const field = form.elements.namedItem(name);
    if (field && (!field.options || [...field.options].some((option) => option.value === value)))
      field.value = value;
  }
  applyPicker(form);
  byId("picker").hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const type of ["input", "change"])
    form.addEventListener(type, () => {
      applyPicker(form);
      remember(form);
    });
}

showAges();
setInterval(showAges, 60_000);
fillAddresses();
enableCopying();
if (byId("filter")) enableFilter(byId("filter"));
if (byId("picker")) enablePicker(byId("picker").querySelector("form"));
