// Calling the server, and the list of evaluations that are under way, whoever started them.

const POLL_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 2000;
const NO_CONTACT = "No contact with the server. Trying again…";

/** No reply came, so it is not known what became of the request. */
class NoReply extends Error {}

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

async function call(path, options) {
  let response, reply;
  try {
    // An address that carries a user name and password cannot be the base of a fetch.
    response = await fetch(location.origin + path, options);
    reply = await response.json();
  } catch {
    // What is not JSON comes from a proxy, in the server's stead.
    const said = response ? `The reply (${response.status}) is not the server's` : "The server does not answer";
    throw new NoReply(`${said}. Is \`ragate serve\` still running?`);
  }
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

/** Asks until a reply comes, because an evaluation goes on whether or not its page hears of it. */
async function ask(path, onSilence) {
  for (;;) {
    try {
      return await call(path, { signal: AbortSignal.timeout(30_000) });
    } catch (error) {
      if (!(error instanceof NoReply)) throw error;
      onSilence();
      await pause(RETRY_MILLISECONDS);
    }
  }
}

const isOver = (status) => Boolean(status.page || status.error);
const tally = ({ done, total }) => (total ? `${done.toLocaleString("en")} of ${total.toLocaleString("en")} cases` : "");

// The next status says what became of it.
const cancel = ({ id }) => call(`/ui/progress/${encodeURIComponent(id)}`, { method: "DELETE" }).catch(() => {});

// `rows` has the statuses on show, by id. The evaluation that the page follows has a panel of its own.
const running = { rows: new Map(), followed: new Set([remembered("ticket")]), isWatched: false, onFinished() {} };

function runningRow(status) {
  const [mark, state] = status.error
    ? [icon("error", "failed"), html("span", {}, prose(status.error))]
    : status.page
      ? [icon("pass", "finished"), html("a", { href: status.page }, "Open the report")]
      : [icon("note", "running"), html("span", { class: "muted" }, [status.phase, tally(status)].filter(Boolean).join(": "))];
  const stop = !isOver(status) && html("button", { class: "link", type: "button", onclick: () => cancel(status) }, "Cancel");
  return html("li", {}, mark, html("span", {}, html("b", {}, status.label), " ", state), stop);
}

function showRunning(statuses) {
  const listed = new Set(statuses.map(({ id }) => id));
  for (const row of running.rows.values()) {
    if (!isOver(row) && !listed.has(row.id)) row.error = "The server was restarted before it finished.";
  }
  for (const status of statuses) {
    const known = running.rows.get(status.id);
    if (status.page && known && !known.page) running.onFinished(status);
    // One that finished before the page was loaded is in the history already.
    if (!status.page || known || status.id === remembered("finished")) running.rows.set(status.id, status);
  }
  for (const id of running.followed) running.rows.delete(id);
  const [list, rows] = [byId("running").querySelector("ul"), [...running.rows.values()].map(runningRow)];
  // A row that did not change stays, so that its link can be clicked and keeps the focus.
  rows.forEach((row, index) => {
    const old = list.children[index];
    if (!old) list.append(row);
    else if (!row.isEqualNode(old)) old.replaceWith(row);
  });
  while (list.children.length > rows.length) list.lastChild.remove();
  byId("running").hidden = !rows.length;
  byId("running-contact").textContent = "";
}

async function watchRunning(statuses) {
  if (running.isWatched) return;
  running.isWatched = true;
  const next = () => ask("/ui/progress", () => (byId("running-contact").textContent = NO_CONTACT));
  try {
    showRunning(statuses ?? (await next()));
    while (![...running.rows.values()].every(isOver)) {
      await pause(RETRY_MILLISECONDS / 2);
      showRunning(await next());
    }
  } catch (error) {
    byId("running-contact").replaceChildren(...prose(error.message));
  }
  running.isWatched = false;
}

watchRunning(data.running);
