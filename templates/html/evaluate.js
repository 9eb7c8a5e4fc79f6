// Starting an evaluation, following its progress, and going to its report.

const MAY_HAVE_STARTED = "If the evaluation did start, it will be listed above.";

function showProgress(status) {
  const bar = byId("progress").querySelector("progress");
  if (byId("phase").textContent !== status.phase) byId("phase").textContent = status.phase;
  byId("tally").textContent = tally(status);
  if (status.total) Object.assign(bar, { max: status.total, value: status.done });
  else bar.removeAttribute("value");
  Object.assign(byId("cancel"), { hidden: !status.id || isOver(status), onclick: () => cancel(status) });
}

/** Shows the message inside the form that it is about, or with no form at the top, and takes any other away. */
function showRefusal(form, message) {
  const refusal = byId("refusal");
  ({ upload: byId("reading"), sample: byId("sample").querySelector("fieldset") }[form] ?? byId("progress")).after(refusal);
  refusal.replaceChildren(...prose(message ?? ""));
  refusal.hidden = !message;
  if (message) refusal.scrollIntoView({ block: "nearest" });
}

function setBusy(busy) {
  byId("progress").hidden = !busy;
  for (const button of document.querySelectorAll("form button")) button.disabled = busy;
  if (busy) byId("progress").scrollIntoView({ block: "nearest" });
}

const progressOf = (status) =>
  ask(`/ui/progress/${encodeURIComponent(status.id)}`, () => showProgress({ ...status, phase: NO_CONTACT }));

/** `start` gives the first status. Its id goes in the address, so a reload picks the evaluation up again. */
async function follow(form, start) {
  showRefusal(form, null);
  showProgress({ phase: form ? "Sending" : "Looking for the evaluation" });
  setBusy(true);
  try {
    let status = await start();
    running.followed.add(status.id);
    remember({ ticket: status.id });
    while (!isOver(status)) {
      showProgress(status);
      await pause(POLL_MILLISECONDS);
      status = await progressOf(status);
    }
    if (status.error) throw new Error(status.error);
    remember({ ticket: null });
    showProgress({ ...status, phase: "Opening the report" });
    location.assign(status.page);
  } catch (error) {
    remember({ ticket: null });
    setBusy(false);
    showRefusal(form, error instanceof NoReply ? `${error.message} ${MAY_HAVE_STARTED}` : error.message);
    if (error instanceof NoReply) watchRunning();
  }
}

function onSubmit(form, start) {
  byId(form).addEventListener("submit", (event) => {
    event.preventDefault();
    follow(form, () => start(Object.fromEntries(new FormData(event.target))));
  });
}

onSubmit("sample", (fields) => call(`/ui/sample?${new URLSearchParams(fields)}`, { method: "POST" }));
onSubmit("upload", ({ label, baseline }) => sendFile("/ui/uploads", { label, baseline }));
addEventListener("pageshow", ({ persisted }) => persisted && setBusy(false));
if (remembered("ticket")) follow(null, () => progressOf({ id: remembered("ticket") }));
