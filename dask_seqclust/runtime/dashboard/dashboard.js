const find = (selector) => document.querySelector(selector);
const write = (selector, text) => { find(selector).textContent = text; };
const format = (options) => new Intl.NumberFormat("en", options).format;
const full = format({maximumFractionDigits: 1}), precise = format({maximumSignificantDigits: 6});
const brief = format({notation: "compact", maximumSignificantDigits: 3});
const [DONE, WAITING] = ["#2563a8", "#dde3ea"];
const viewer = Math.random().toString(36).slice(2);
let jobs = [], chosen = null, live = false;

// Text goes in as text, never as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function duration(seconds) {
  if (seconds < 90) return `${seconds.toFixed(1)} s`;
  return seconds < 5400 ? `${full(seconds / 60)} min` : `${full(seconds / 3600)} h`;
}

// A job that is killed cannot say so.
const stateOf = ({job, connected}) => job.state !== "running" || (live && connected) ? job.state : "lost";

function showJob(entry) {
  const {job} = entry, state = stateOf(entry), running = state === "running";
  const gone = `The ${live ? "job's process" : "dashboard"} went away before the job ended.`;
  document.title = `${job.title}: ${state}`;
  write("#title", job.title);
  write("#state", state[0].toUpperCase() + state.slice(1));
  find("#state").className = state;
  write("#problem", state === "lost" ? gone : job.problem);
  write("#elapsed", duration(job.seconds));
  write("#left", running ? job.left : "–");
  const ahead = running ? job.ahead.map((title) => ({title, depth: 0, state: "to come"})) : [];
  find("#stages").replaceChildren(...[...job.stages, ...ahead].map((stage) => stageRow(stage, state)));
}

function stageRow({title, depth, state, done, total, share, seconds}, jobState) {
  if (state === "running") state = jobState;
  const bar = make("progress", total ? {value: share, ariaLabel: title} : {ariaLabel: title});
  return make("tr", {},
    make("th", {scope: "row", style: `padding-left: ${18 * depth}px`}, title),
    make("td", {className: state}, state === "running" ? bar : state),
    make("td", {}, total ? `${full(done)} of ${full(total)}` : ""),
    make("td", {}, seconds === undefined ? "" : duration(seconds)));
}

function showMatrix({edges, blocks, seconds}) {
  const canvas = find("canvas"), pen = canvas.getContext("2d");
  const strips = edges.length - 1, sessions = edges.at(-1);
  const size = (strip) => edges[strip + 1] - edges[strip];
  const at = (strip) => Math.round(edges[strip] / sessions * canvas.width);
  // A gap sets blocks apart where there is room for one.
  const side = (strip) => { const n = at(strip + 1) - at(strip); return n > 8 ? n - 2 : n; };
  let done = 0, pairs = 0;
  pen.reset();
  for (let row = 0; row < strips; row++) {
    for (let column = row; column < strips; column++) {
      const finished = blocks[row * strips + column] === "1";
      pen.fillStyle = finished ? DONE : WAITING;
      pen.fillRect(at(column), at(row), side(column), side(row));
      done += finished;
      pairs += finished * size(row) * (row === column ? (size(row) - 1) / 2 : size(column));
    }
  }
  write("#blocks", `${full(done)} of ${full(strips * (strips + 1) / 2)}`);
  write("#pairs", `${brief(pairs)} of ${brief(sessions * (sessions - 1) / 2)}`);
  write("#rate", seconds ? brief(pairs / seconds) : "–");
}

function curveCard([title, logged]) {
  const values = logged.filter(Number.isFinite), last = values.length - 1;
  if (last < 0) return "";
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (round) => 90 + 410 * round / (last || 1);
  const y = (value) => 160 - 140 * (value - low) / (high - low || 1);
  const points = values.map((value, round) => [x(round), y(value)]);
  const marks = [
    ...[...new Set([low, (low + high) / 2, high])].map((value) => `
      <path d="M90 ${y(value)}H500" stroke="${WAITING}"/>
      <text x="80" y="${y(value) + 4}" text-anchor="end">${precise(value)}</text>`),
    ...[...new Set([0, last])].map((round) =>
      `<text x="${x(round)}" y="185" text-anchor="middle">${round + 1}</text>`),
    `<text x="295" y="195" text-anchor="middle">Round</text>`,
    `<polyline points="${points.join(" ")}" fill="none" stroke="${DONE}" stroke-width="2"/>`,
    ...points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="4" fill="${DONE}"/>`),
  ];
  const chart = `<svg viewBox="0 0 520 200" role="img" aria-label="By round">${marks.join("")}</svg>`;
  return make("section", {},
    make("h2", {}, `${title}: ${precise(values[last])}`),
    last ? make("div", {innerHTML: chart}) : "");
}

function tableCard([title, values]) {
  const rows = Object.entries(values).map(([name, value]) =>
    make("tr", {}, make("th", {scope: "row"}, name), make("td", {}, value?.toFixed(3) ?? "–")));
  return rows.length ? make("section", {}, make("h2", {}, title), make("table", {}, ...rows)) : "";
}

// The list is made anew only when it changes, or it would close under the user's hand.
function showChoice(shown) {
  const select = find("select"), began = (job) => new Date(1000 * job.started).toLocaleTimeString();
  const options = jobs.map((entry) =>
    new Option(`${began(entry.job)} ${entry.job.title}: ${stateOf(entry)}`, entry.name));
  const texts = (list) => [...list].map((option) => option.value + option.text).join();
  if (texts(options) !== texts(select.options)) select.replaceChildren(...options);
  select.value = shown.name;
  select.hidden = jobs.length < 2;
}

function draw() {
  const entry = jobs.find(({name}) => name === chosen) ?? jobs[0];
  write("#connection", live ? "Live" : "The dashboard has closed");
  find("#idle").hidden = Boolean(entry);
  find("#job").hidden = !entry;
  find("#matrix").hidden = !entry?.job.matrix;
  const {matrix, curves = {}, tables = {}} = entry?.job ?? {};
  find("#figures").replaceChildren(
    ...Object.entries(curves).map(curveCard), ...Object.entries(tables).map(tableCard));
  if (matrix) showMatrix(matrix);
  if (entry) [showJob, showChoice].forEach((show) => show(entry));
}

async function follow(drawn = "") {
  for (;;) {
    try {
      // A scheduler that closes in a process that lives on may leave the request hanging.
      const url = `seqclust.json?viewer=${viewer}&drawn=${drawn}`;
      const answer = await (await fetch(url, {signal: AbortSignal.timeout(15_000)})).json();
      jobs = answer.jobs.sort((a, b) => b.job.started - a.job.started);
      [drawn, live] = [answer.version, true];
    } catch {
      [drawn, live] = ["", false];
    }
    draw();
    if (!live) await new Promise((resume) => setTimeout(resume, 1000));
  }
}

find("select").onchange = (event) => { chosen = event.target.value; draw(); };
follow();
