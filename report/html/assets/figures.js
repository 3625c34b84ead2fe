
/** Draws the charts that can be seen and have not been drawn. */
function drawVisibleCharts() {
  for (const canvas of document.querySelectorAll('canvas[data-chart]:not([data-drawn])')) {
    if (canvas.closest('details:not([open])')) continue;
    /** @type {RowChart|Plot} */
    const spec = JSON.parse(canvas.dataset.chart);
    new Chart(canvas, 'rows' in spec ? rowChart(spec, canvas.parentElement.clientWidth) : plotChart(spec));
    canvas.dataset.drawn = 'yes';
  }
}

/** The page calls this once. A folded part is drawn when it is opened. */
function drawFigures() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.color = FAINT_INK;
  Chart.defaults.locale = 'en-US';
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.devicePixelRatio = Math.max(2, window.devicePixelRatio);  // Sharp on paper too.
  Chart.defaults.plugins.legend.display = false;
  drawVisibleCharts();
  document.addEventListener('toggle', drawVisibleCharts, true);
}
