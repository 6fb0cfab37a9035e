const config = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };
const { color, fontFamily } = getComputedStyle(document.body);

for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  const size = { width: chart.clientWidth, height: layout.height };
  const look = { font: { color, family: fontFamily, size: 12 } };
  Plotly.newPlot(chart, data, { ...layout, ...size, ...look }, config);
}
