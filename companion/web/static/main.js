import { connect, live } from "./connection.js";
import { $ } from "./dom.js";
import { openMore, refreshMore } from "./more.js";
import { openSetup } from "./setup.js";
import { playSound, speak } from "./sound.js";
import { drawStatus } from "./status.js";
import { Table } from "./table.js";

let table = null;
let drawn = {};

function redraw() {
  if (!live.state || !live.frame) return;
  table.draw();
  drawStatus(table);
  refreshMore();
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
    speak();
  }
});

document.body.classList.add("at-table");
$("open-setup").onclick = () => live.state && openSetup(table.shapes);
$("open-more").onclick = () => live.frame && openMore(table);
new ResizeObserver(redraw).observe($("boards"));
