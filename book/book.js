// Sliders, enlarged figures, and what CSS needs to know to fit a page. It works from file:// too.
"use strict";

function enableSliders(figure) {
  const still = figure.querySelector("img");
  const inputs = [...figure.querySelectorAll("input[type=range]")];
  const home = still.getAttribute("src");
  let latest;

  function show() {
    for (const input of inputs) {
      const label = JSON.parse(input.dataset.labels)[input.value];
      input.nextElementSibling.value = label;
      input.setAttribute("aria-valuetext", label);
    }
    const frame = (latest = new Image());
    const atHome = inputs.every((input) => input.value === input.defaultValue);
    const name = inputs.map((input) => input.value).join("-");
    // The old picture stays until the new one has come, and a late one is dropped.
    frame.onload = frame.onerror = () => frame === latest && (still.src = frame.src);
    frame.src = atHome ? home : `${figure.dataset.frames}/${name}.webp`;
  }

  figure.addEventListener("input", show);
  const keepForPrint = () => {
    const twin = still.cloneNode();
    twin.className = "in-print";
    still.classList.add("on-screen");
    still.after(twin);
  };
  figure.addEventListener("input", keepForPrint, { once: true });
  figure.querySelector(".sliders").hidden = false;
  show();
}

function enableEnlarging(image) {
  function enlarge() {
    const dialog = document.createElement("dialog");
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    const large = Object.assign(new Image(), { src: image.src, alt: image.alt });
    large.style.minWidth = `${image.naturalWidth}px`;
    large.style.maxHeight = `max(${image.naturalHeight}px, 100dvh - 4rem)`;
    dialog.className = "enlarged";
    dialog.append(close, large);
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  image.tabIndex = 0;
  image.title = "Enlarge";
  image.addEventListener("click", enlarge);
  image.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault(); // or the same key would press Close
    enlarge();
  });
}

// From file://, a download comes as a script that calls this. See downloads.py.
function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function enableDownload(link) {
  link.addEventListener("click", (event) => {
    if (location.protocol !== "file:") return;
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}

// A formula's natural width, in em, is read from its picture, so a folded one has it too.
function measureFormulas(article) {
  const probe = article.appendChild(document.createElement("div"));
  probe.style.cssText = "position: absolute; font-size: 100px; width: 1ex";
  const emPerEx = probe.getBoundingClientRect().width / 100;
  probe.remove();
  for (const picture of article.querySelectorAll("mjx-container > svg")) {
    const inEms = (length) => (length?.endsWith("ex") ? `${emPerEx * parseFloat(length)}em` : "");
    // A font's ex is rounded to whole pixels, so only in em does a formula shrink in proportion.
    for (const side of ["width", "height"]) picture.style[side] = inEms(picture.getAttribute(side));
    picture.parentNode.style.minWidth = picture.style.minWidth = inEms(picture.style.minWidth);
    const ems = parseFloat(picture.style.minWidth || picture.style.width);
    picture.parentNode.style.setProperty("--ems", ems.toFixed(2));
    picture.parentNode.classList.toggle("long", ems > 14);
  }
}

// A browser would otherwise break the line between a formula and its comma.
function attachPunctuation(article) {
  for (const formula of article.querySelectorAll("span.math:not(:has(.long))")) {
    const next = formula.nextSibling;
    if (next?.nodeType === Node.TEXT_NODE && /^[.,;:?)]/.test(next.data)) {
      next.splitText(1);
      formula.append(next);
    }
  }
}

// Whatever scrolls sideways gets a shadow at each edge that hides something.
function markScrollers(article) {
  function mark(box) {
    box.classList.toggle("more-left", box.scrollLeft > 1);
    box.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  }

  const observer = new ResizeObserver((changes) => changes.forEach(({ target }) => mark(target)));
  const scrollers = "pre, div.math, mjx-container.long, .text_html, .pst-scrollable-table-container";
  for (const box of article.querySelectorAll(scrollers)) {
    observer.observe(box);
    box.addEventListener("scroll", () => mark(box), { passive: true });
  }
}

document.addEventListener("DOMContentLoaded", async () => {
  const article = document.querySelector("article.bd-article") ?? document.body;
  article.querySelectorAll("img").forEach(enableEnlarging);
  article.querySelectorAll("figure[data-frames]").forEach(enableSliders);
  article.querySelectorAll("a[download]:not([href$='.whl'])").forEach(enableDownload);
  // On a phone, the list of sections would stay open over the one that was chosen.
  const sections = document.getElementById("pst-secondary-sidebar-modal");
  sections?.addEventListener("click", (event) => event.target.closest("a") && sections.close());
  await window.MathJax?.startup?.promise;
  measureFormulas(article);
  attachPunctuation(article);
  markScrollers(article);
  document.body.dataset.ready = "";
  // Typesetting has moved the text, and a link may lead into a fold.
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView({ behavior: "instant" });
});
