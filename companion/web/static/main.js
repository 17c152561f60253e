import { connect, live } from "./connection.js";
import { $ } from "./dom.js";
import { openMore, refreshMore } from "./more.js";
import { openSetup } from "./setup.js";
import { playSound } from "./sound.js";
import { drawStatus } from "./status.js";
import { Table } from "./table.js";

let table = null;
let drawn = {};

function redraw() {
  if (!live.state || !live.frame) return;
  table.draw();
  drawStatus(table);
  refreshMore();
  const { view } = live.state;
  const news = [view.calls.at(-1)?.text, view.instruction, view.question?.text].filter(Boolean).join(" ");
  if ($("announcer").textContent !== news) $("announcer").textContent = news;
}

connect((type) => {
  if (type === "hello") {
    table = new Table(redraw);
    $("mode").hidden = !live.hello.simulated;
  } else if (type === "frame" && live.state) {
    const sim = JSON.stringify(live.frame.sim);
    if (drawn.state !== live.state || drawn.sim !== sim) redraw();
    drawn = { state: live.state, sim };
    $("timer").textContent = live.frame.timer;
    table.light();
    playSound();
  }
});

document.body.classList.add("at-table");
$("open-setup").onclick = () => live.state && openSetup(table.shapes);
$("open-more").onclick = () => live.frame && openMore(table);
new ResizeObserver(redraw).observe($("boards"));
