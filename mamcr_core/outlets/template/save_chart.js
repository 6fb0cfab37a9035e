// A chart as it is drawn, under its title and sentence and on white, as a PNG or SVG file.
async function saveChart(plot, title, sentence, format) {
  const make = (name, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
  };
  const layers = [...plot.querySelectorAll("svg.main-svg")];
  const [drawnWidth, drawnHeight] = ["width", "height"].map((side) => Number(layers[0].getAttribute(side)));
  const margin = 20, width = Math.max(drawnWidth, 360) + 2 * margin;
  const svg = make("svg", {}), ruler = document.createElement("canvas").getContext("2d");
  svg.append(make("rect", { width: "100%", height: "100%", fill: "white" }));
  let top = margin;
  for (const [words, size, weight] of [[title, 18, "bold"], [sentence, 13, "normal"]]) {
    ruler.font = `${weight} ${size}px Arial, sans-serif`;
    let line;
    for (const word of words.split(/\s+/)) {
      if (line && ruler.measureText(`${line.textContent} ${word}`).width <= width - 2 * margin) {
        line.textContent += ` ${word}`;
        continue;
      }
      line = svg.appendChild(make("text", { x: margin, y: (top += 1.35 * size), fill: "#1b232e", style: `font: ${ruler.font}` }));
      line.textContent = word;
    }
  }
  for (const layer of layers) {
    const copy = svg.appendChild(make("g", { transform: `translate(${margin} ${top + 12})` }));
    copy.append(...layer.cloneNode(true).childNodes);
    for (const spare of copy.querySelectorAll(".draglayer, .hoverlayer")) spare.remove();
    // The page's own font is not in the file, and a wider one would run the legend together.
    for (const text of copy.querySelectorAll("text")) {
      if (text.style.fontFamily.includes("Source")) text.style.font = `${0.9 * parseFloat(text.style.fontSize)}px Arial, sans-serif`;
    }
    for (const clipped of copy.querySelectorAll("[clip-path]")) {
      clipped.setAttribute("clip-path", clipped.getAttribute("clip-path").replace(/url\(.*#([^'")]*).*/, "url(#$1)"));
    }
  }
  const height = Math.ceil(top + 12 + drawnHeight + margin);
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  let file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await new Promise((done) => canvas.toBlob(done));
  }
  const stem = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"]).join("-").slice(0, 90);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${stem}.${format}` }).click();
}

// A pair of buttons names the element that holds its chart.
addEventListener("click", ({ target }) => {
  const { format } = target.dataset ?? {}, buttons = target.closest?.(".mamcr-save");
  if (!format || !buttons) return;
  const { holder, title, sentence } = buttons.dataset;
  const plot = (holder ? document.getElementsByClassName(holder)[0] : buttons.closest("figure"))?.querySelector(".js-plotly-plot");
  if (plot) saveChart(plot, title, sentence, format);
});
