"use strict";

// Only one page of cards exists at a time, so the size of the scan hardly matters.
const PAGE = 120;
const BOX_COLOURS = { flagged: "#ff3b30", no_sign: "#ffffff" };
const FILTERS = {
  "All photos": () => true,
  Flagged: (photo) => photo.verdict === "flagged",
  "No sign": (photo) => photo.verdict === "no_sign",
  "Not judged": (photo) => photo.status !== "scored",
  "Generator tag": (photo) => tagsOf(photo).includes("tag"),
  "StyleGAN eyes": (photo) => tagsOf(photo).includes("eyes"),
  "Near-duplicates": (photo) => photo.copies,
};

const $ = (id) => document.getElementById(id);
const { photos } = JSON.parse($("data").textContent);
const pictures = [...$("pictures").children];
const copies = Map.groupBy(photos, (photo) => photo.copies);
photos.forEach((photo, rank) => (photo.rank = rank));

let shown = photos;
let chosen = 0;
let unsaved = false;

// Text from files only ever enters the page through here, as text.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function tagsOf(photo) {
  const tags = photo.evidence.map((text) => (text.startsWith("eyes") ? "eyes" : "tag"));
  return [...new Set(tags), ...(photo.copies ? ["copy"] : [])];
}

// Marks

// They belong to a photo's content, so identical files agree and a new report keeps them.
const marks = new Map();
const STORED = "facesleuth-mark-";

function storage(use) {
  try {
    use(localStorage);
  } catch {
    // The browser forbids storage, so marks last until the page closes.
  }
}

function mark(label) {
  const photo = shown[chosen];
  if (!photo?.sha256) return;
  if (label) marks.set(photo.sha256, label);
  else marks.delete(photo.sha256);
  storage((store) =>
    label ? store.setItem(STORED + photo.sha256, label) : store.removeItem(STORED + photo.sha256),
  );
  unsaved = true;
  choose(label ? chosen + 1 : chosen);
}

function save() {
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const rows = photos
    .filter((photo) => marks.has(photo.sha256))
    .map((photo) => `${quoted(photo.file)},${marks.get(photo.sha256)}\n`);
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob(["path,label\n", ...rows], { type: "text/csv" }));
  link.download = "marks.csv";
  link.click();
  unsaved = false;
}

// Pictures

function heatOf(percent) {
  const [cells, fine] = [percent.length, Math.ceil(64 / percent.length)];
  const at = (row, column) => (percent[row]?.[column] ?? 0) / 100;
  // One cell of zeros on each side lets the map fade out, as in `facesleuth cam`.
  const side = (cells + 1) * fine;
  const image = new ImageData(side, side);
  for (let n = 0; n < side * side; n++) {
    const [y, x] = [Math.floor(n / side), n % side].map((pixel) => (pixel + 0.5) / fine - 1);
    const [row, column] = [Math.floor(y), Math.floor(x)];
    const across = (r) => at(r, column) * (column + 1 - x) + at(r, column + 1) * (x - column);
    const heat = Math.max(0, across(row) * (row + 1 - y) + across(row + 1) * (y - row));
    image.data.set([255, 230 * heat * heat, 0, 166 * heat], 4 * n);
  }
  const canvas = new OffscreenCanvas(side, side);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function drawFace(pen, face, scale) {
  if ($("heat").checked && face.heat) {
    const { cells, first, step } = face.heat;
    const [start, side] = [first - step, (cells.length + 1) * step];
    pen.save();
    pen.transform(...face.toPhoto);
    pen.drawImage(heatOf(cells), start, start, side, side);
    pen.restore();
  }
  const [left, top, right, bottom] = face.box;
  pen.lineWidth = 2 / scale;
  pen.strokeStyle = BOX_COLOURS[face.verdict] ?? "#9aa0a8";
  pen.strokeRect(left, top, right - left, bottom - top);
}

function canvasOf(photo, { region: [left, top, right, bottom], jpeg }, side) {
  const canvas = element("canvas", "");
  const scale = side / Math.max(right - left, bottom - top);
  canvas.width = Math.ceil((right - left) * scale);
  canvas.height = Math.ceil((bottom - top) * scale);
  const image = new Image();
  image.onload = () => {
    const pen = canvas.getContext("2d");
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    for (const face of photo.faces) drawFace(pen, face, scale);
  };
  image.src = `data:image/jpeg;base64,${jpeg}`;
  return canvas;
}

const picturesOf = (photo) => JSON.parse(pictures[photo.rank].textContent);

// The page

function verdictOf({ verdict, status, kind, p_fake }) {
  const words = (verdict ?? status).replace("_", " ") + (kind ? `: ${kind}` : "");
  return element("p", verdict ?? "", p_fake == null ? words : `${words}, p_fake ${p_fake.toFixed(3)}`);
}

function cardOf(photo, place) {
  const closest = picturesOf(photo).at(-1);
  const card = element(
    "div",
    "card",
    closest ? canvasOf(photo, closest, 224) : element("div", "blank", photo.reason || "no thumbnail"),
    verdictOf(photo),
    element("p", "faint", photo.path.split(/[\\/](?!x[0-9a-f]{2})/).at(-1)),
    element("p", "", ...tagsOf(photo).map((tag) => element("span", "tag", tag))),
  );
  card.role = "option";
  card.dataset.place = place;
  card.onclick = () => choose(place);
  return card;
}

function detailOf(photo) {
  const line = (text, className = "") => element("p", className, text);
  const others = photo.copies ? copies.get(photo.copies).filter((other) => other !== photo) : [];
  const evidence = [
    ...photo.evidence.map((text) => (text.startsWith("eyes") ? `${text} (real FFHQ photos share it)` : text)),
    ...others.slice(0, 10).map((other) => `near-duplicate of ${other.path}`),
    ...(others.length > 10 ? [`and of ${others.length - 10} more`] : []),
  ];
  return [
    ...picturesOf(photo).map((picture) => canvasOf(photo, picture, 512)).reverse(),
    line(photo.path),
    element("h2", "", "The model"),
    verdictOf(photo),
    line(photo.reason || `rank ${photo.rank + 1}, score ${photo.score.toFixed(2)}`, "faint"),
    ...(photo.faces.length > 1 ? [element("h2", "", "Each face"), ...photo.faces.map(verdictOf)] : []),
    element("h2", "", "Other evidence, not in the score"),
    ...(evidence.length ? evidence.map((text) => line(text)) : [line("none", "faint")]),
  ];
}

function choose(place, redraw = false) {
  chosen = Math.max(0, Math.min(place, shown.length - 1));
  const start = chosen - (chosen % PAGE);
  const page = shown.slice(start, start + PAGE);
  if (redraw || $("grid").firstChild?.dataset.place !== String(start)) {
    $("grid").replaceChildren(...page.map((photo, n) => cardOf(photo, start + n)));
  }
  [...$("grid").children].forEach((card, n) => {
    card.ariaSelected = String(start + n === chosen);
    if (marks.has(page[n].sha256)) card.dataset.mark = marks.get(page[n].sha256);
    else delete card.dataset.mark;
  });
  $("grid").children[chosen - start]?.scrollIntoView({ block: "nearest" });
  $("detail").replaceChildren(...(page.length ? detailOf(shown[chosen]) : ["No photo matches."]));
  $("position").textContent = page.length ? `${start + 1}–${start + page.length} of ${shown.length}` : "0";
  $("save").textContent = `Save marks (${photos.filter((photo) => marks.has(photo.sha256)).length})`;
}

function filter() {
  const [show, marked, text] = ["show", "marked", "search"].map((id) => $(id).value);
  shown = photos.filter(
    (photo) =>
      FILTERS[show](photo) &&
      (marked === "any" || marked === (marks.get(photo.sha256) ?? "")) &&
      photo.path.toLowerCase().includes(text.toLowerCase()),
  );
  if (show === "Near-duplicates") shown.sort((a, b) => a.copies - b.copies);
  choose(0, true);
}

const columns = () => getComputedStyle($("grid")).gridTemplateColumns.split(" ").length;
const KEYS = {
  arrowright: () => choose(chosen + 1),
  arrowleft: () => choose(chosen - 1),
  arrowdown: () => choose(chosen + columns()),
  arrowup: () => choose(chosen - columns()),
  pagedown: () => choose(chosen - (chosen % PAGE) + PAGE),
  pageup: () => choose(chosen - (chosen % PAGE) - PAGE),
  f: () => mark("fake"),
  r: () => mark("real"),
  u: () => mark(null),
  h: () => $("heat").click(),
  s: save,
};

addEventListener("keydown", (event) => {
  if (event.target === $("search") && event.key === "Enter") $("search").blur();
  const action = KEYS[event.key.toLowerCase()];
  const busy = event.target.matches("select, #search") || event.ctrlKey || event.metaKey || event.altKey;
  if (action && !busy) {
    event.preventDefault();
    action();
  }
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

storage((store) => {
  for (const { sha256 } of photos) {
    const label = store.getItem(STORED + sha256);
    if (label === "fake" || label === "real") marks.set(sha256, label);
  }
});
for (const [name, test] of Object.entries(FILTERS)) {
  $("show").append(new Option(`${name} (${photos.filter(test).length})`, name));
}
for (const menu of [$("show"), $("marked")]) {
  menu.onchange = () => {
    menu.blur(); // so that the keys go on marking
    filter();
  };
}
$("search").oninput = filter;
$("heat").onchange = () => choose(chosen, true);
$("heat").disabled = !photos.some((photo) => photo.faces.some((face) => face.heat));
if ($("heat").disabled) $("heat").parentElement.title = "This model has no exact map. Use: facesleuth cam";
$("previous").onclick = KEYS.pageup;
$("next").onclick = KEYS.pagedown;
$("save").onclick = save;
filter();
