// The console's text and controls. The server sends the sections that have changed; see sayso_tools/console/views.py.
// Everything from the server becomes text nodes, never markup.

const RETRY_MS = 1000;
const byId = (id) => document.getElementById(id);
const state = {};
let socket;
let scene;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function stepItem(row) {
  const item = element("li", row.tone, ...[row.number, row.text, row.state].map((text) => element("span", "", text)));
  if (row.state === "running") item.append(Object.assign(element("progress", ""), { value: row.progress }));
  if (row.note) item.append(element("small", "", row.note));
  return item;
}

function lineItem(line) {
  const time = new Date(line.time * 1000).toLocaleTimeString("en-GB");
  return element("li", line.tone, element("time", "", time), element("b", "", line.label), element("span", "", line.text));
}

const sections = {
  live() {
    for (const control of document.querySelectorAll(".live")) control.hidden = false;
    byId("mode").textContent = "Live";
    byId("command").focus();
  },
  replay({ name, frame, last, seconds, playing }) {
    byId("timeline").hidden = false;
    byId("mode").textContent = `Replay of ${name}. Nothing here can move a robot.`;
    byId("play").textContent = playing ? "Pause" : "Play";
    byId("clock").textContent = `${seconds.toFixed(2)} s`;
    if (!byId("seek").matches(":active")) Object.assign(byId("seek"), { max: last, value: frame });
  },
  health(all) {
    byId("health").replaceChildren(...all.map(({ name, text, tone }) => element("li", tone, `${name}: ${text}`)));
  },
  plans(plans) {
    const rows = plans.flatMap((plan) => plan.rows);
    const list = byId("steps");
    list.replaceChildren(...rows.map(stepItem));
    byId("plan-state").textContent = plans.length ? `· ${plans.at(-1).verdict}` : "· none";
    const current = list.children[rows.findIndex((row) => row.state !== "done")];
    if (current) list.scrollTop = current.offsetTop - list.clientHeight / 3;
  },
  lines(lines) {
    const list = byId("lines");
    const following = list.scrollHeight - list.scrollTop - list.clientHeight < 120;
    list.replaceChildren(...lines.map(lineItem));
    if (following) list.scrollTop = list.scrollHeight;
  },
  question(text) {
    byId("asked").hidden = !text;
    byId("question").textContent = text;
  },
};

function showCamera(section, picture) {
  if (!picture) return byId(section)?.remove();
  if (!byId(section)) {
    const name = section.replace(/^camera:|\/image_raw$/g, "");
    const image = Object.assign(element("img", ""), { alt: name });
    byId("cameras").append(Object.assign(element("figure", "", image, element("figcaption", "", name)), { id: section }));
  }
  byId(section).firstChild.src = picture;
}

function receive(news) {
  Object.assign(state, news);
  for (const name of ["live", "replay", "health", "plans", "question", "lines"]) {
    if (name in news) sections[name](news[name]);
  }
  for (const [name, picture] of Object.entries(news)) {
    if (name.startsWith("camera:")) showCamera(name, picture);
  }
  scene?.update(state, news);
}

function setConnected(connected) {
  byId("offline").hidden = connected;
  if (!connected) byId("mode").textContent = "Disconnected";
  for (const button of document.querySelectorAll("aside button, #play")) button.disabled = !connected;
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(location.hash.slice(1))}`);
  socket.onopen = () => {
    setConnected(true);
    askForCameras();
  };
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = () => {
    setConnected(false);
    setTimeout(connect, RETRY_MS);
  };
}

// An order is never queued: one that can't go now must not move a robot later.
function send(order) {
  const open = socket.readyState === WebSocket.OPEN;
  if (open) socket.send(JSON.stringify(order));
  return open;
}

function askForCameras() {
  byId("cameras").hidden = !byId("filming").checked;
  send({ do: byId("filming").checked ? "show_cameras" : "hide_cameras" });
}

for (const [form, input] of [["say", "command"], ["advise", "operator"]]) {
  byId(form).onsubmit = (event) => {
    event.preventDefault();
    if (send({ do: form, text: byId(input).value })) byId(input).value = "";
  };
}
byId("stop").onpointerdown = () => send({ do: "stop" });
byId("stop").onclick = (event) => event.detail || send({ do: "stop" }); // From the keyboard.
addEventListener("keydown", (event) => event.key === "Escape" && send({ do: "stop" }));
byId("yes").onclick = () => send({ do: "say", text: "yes" });
byId("no").onclick = () => send({ do: "say", text: "no" });
byId("filming").onchange = askForCameras;
byId("play").onclick = () => send({ do: state.replay.playing ? "pause" : "play" });
byId("seek").oninput = () => send({ do: "seek", frame: byId("seek").valueAsNumber });
addEventListener("hashchange", () => location.reload());
connect();

// The controls above work without the 3D view, and before it has loaded.
try {
  const { Scene } = await import("./scene.js");
  scene = new Scene(byId("view"));
  if (state.poses) scene.update(state, state);
  byId("reset").onclick = () => scene.frame(state.scene);
  byId("names").onchange = () => scene.showNames(byId("names").checked);
} catch (error) {
  byId("view").replaceChildren(element("p", "apology", `This browser can't show the 3D view: ${error.message}`));
}
