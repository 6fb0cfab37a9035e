const config = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };
const { color, fontFamily } = getComputedStyle(document.body);

for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  const size = { width: chart.clientWidth, height: layout.height };
  // A white ground, so that a downloaded image reads on any slide.
  const look = { paper_bgcolor: "white", font: { color, family: fontFamily, size: 12 } };
  Plotly.newPlot(chart, data, { ...layout, ...size, ...look }, config);

  const words = figure.querySelector("h3").textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  const image = { ...size, format: "png", scale: 2, filename: words.join("-").slice(0, 90) };
  figure.querySelector("button").addEventListener("click", () => Plotly.downloadImage(chart, image));
}
