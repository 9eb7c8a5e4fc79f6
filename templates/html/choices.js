// The upload's file, and the choice of its sheet, rows and columns. Every choice shows at once how the file is then read.

const fileInput = byId("upload").elements.file;
const roleSelects = [...byId("choices").querySelectorAll("[data-role]")];
// The choices are kept apart from the controls, which cannot always offer them, and they last while the tab is open.
// In `columns`, null means that no column has the role.
const chosen = { file: "", sheet: "", rows: "", columns: {}, ...JSON.parse(sessionStorage.ragateChoices ?? "{}") };
let latestPreview = 0;

/** The browser refuses to read a file that was saved after it was chosen, and a page cannot choose it again. */
async function fileBytes() {
  const [file] = fileInput.files;
  try {
    return await file.arrayBuffer();
  } catch {
    fileInput.value = "";
    fileInput.focus();
    throw new Error(`${file.name} has changed or moved since you chose it. Choose it again; your other choices stay.`);
  }
}

async function sendFile(path, fields = {}) {
  const { sheet, rows, columns } = chosen;
  const query = new URLSearchParams({ filename: fileInput.files[0].name, sheet, rows, columns: JSON.stringify(columns), ...fields });
  return call(`${path}?${query}`, { method: "POST", body: await fileBytes() });
}

/** `options` are pairs of a value and a name. A choice that is not among them is offered too. */
function offer(select, options, value, isAskedFor) {
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value.replace(/^"|"$/g, "")]];
  select.replaceChildren(...all.map(([own, name]) => html("option", { value: own, selected: own === value }, name)));
  select.setAttribute("aria-invalid", isAskedFor);
  if (isAskedFor) select.closest("details")?.setAttribute("open", "");
}

function showPreview({ sheets, sheet, rows, columns, problem, asks, cases, roles, examples, suggested, notes }) {
  const automatic = (isAskedFor, found) => ["", isAskedFor ? "Choose…" : found ? `Automatic: ${found}` : "Automatic"];
  offer(byId("sheet"), [automatic(asks === "sheet", !chosen.sheet && sheet), ...sheets.map((name) => [name, name])], chosen.sheet, asks === "sheet");
  byId("sheet").closest("label").hidden = sheets.length < 2;
  offer(byId("part"), [automatic(asks === "rows"), ...rows.map((path) => [path, path])], chosen.rows, asks === "rows");
  byId("part").closest("label").hidden = !rows.length || (asks !== "rows" && !chosen.rows);
  byId("rows").value = chosen.rows;
  const offered = Object.entries(columns).map(([name, sample]) => [JSON.stringify(name), sample ? `${name} (${sample})` : name]);
  for (const select of roleSelects) {
    const { role } = select.dataset;
    const value = JSON.stringify(chosen.columns[role]) ?? "";
    const found = !problem && !value && (roles[role] ?? "none found");
    offer(select, [automatic(asks === role, found), ...offered, ["null", "None"]], value, asks === role);
    select.nextElementSibling.textContent = examples[role] ?? (!value && suggested[role] ? `Is it "${suggested[role]}"?` : "");
  }
  byId("roles").hidden = !offered.length && !Object.keys(chosen.columns).length;
  byId("choices").hidden = false;
  const from = sheet ? `, from the sheet "${sheet}"` : "";
  const read = html("p", { class: "callout pass" }, `${cases.toLocaleString("en")} ${cases === 1 ? "case" : "cases"} to evaluate${from}.`);
  const warnings = notes.map((note) => html("p", { class: "callout warn" }, prose(note)));
  byId("reading").replaceChildren(...(problem ? [] : [read, ...warnings]));
  showRefusal("upload", problem);
}

/** Drops the choices that were made for another file or sheet, and that this one lacks. Tells whether there were any. */
function dropUnfit({ sheets, columns }) {
  const before = JSON.stringify(chosen);
  if (chosen.sheet && !sheets.includes(chosen.sheet)) chosen.sheet = "";
  for (const [role, name] of Object.keys(columns).length ? Object.entries(chosen.columns) : []) {
    if (name !== null && !Object.hasOwn(columns, name)) delete chosen.columns[role];
  }
  return JSON.stringify(chosen) !== before;
}

async function previewFile() {
  const own = ++latestPreview;
  byId("reading").replaceChildren();
  if (!fileInput.files.length) return;
  // No column of one file says that another has none.
  if (chosen.file !== fileInput.files[0].name) {
    const named = Object.entries(chosen.columns).filter(([, name]) => name !== null);
    Object.assign(chosen, { file: fileInput.files[0].name, rows: "", columns: Object.fromEntries(named) });
  }
  sessionStorage.ragateChoices = JSON.stringify(chosen);
  byId("reading").append(html("p", { class: "muted" }, "Reading the file…"));
  try {
    const preview = await sendFile("/ui/previews");
    if (own === latestPreview) dropUnfit(preview) ? previewFile() : showPreview(preview);
  } catch (error) {
    if (own !== latestPreview) return;
    byId("reading").replaceChildren();
    showRefusal("upload", error.message);
  }
}

// Choosing the same file again is no change to the browser, unless the input was emptied first.
fileInput.addEventListener("click", () => {
  fileInput.value = "";
  previewFile();
});
fileInput.addEventListener("change", previewFile);
byId("choices").addEventListener("change", ({ target: { dataset, value } }) => {
  if (dataset.setting) chosen[dataset.setting] = value;
  else if (value) chosen.columns[dataset.role] = JSON.parse(value);
  else delete chosen.columns[dataset.role];
  previewFile();
});
addEventListener("pageshow", previewFile); // going back restores the file
