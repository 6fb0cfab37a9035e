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
  await saveSvg(svg, width, height, title, format);
}

// A part of the first screen as it stands, with its own style sheet and on white, as a PNG file.
async function savePart(part, title) {
  const rules = [...document.styleSheets].filter((sheet) => !sheet.href).flatMap((sheet) => [...sheet.cssRules]);
  const style = Object.assign(document.createElement("style"), {
    textContent: `* { box-sizing: border-box; } ${rules.map((rule) => rule.cssText).filter((text) => text.includes("mamcr-")).join("")}`,
  });
  // It is laid out again in a font that the picture has too, to find its height.
  const page = document.createElement("div"), width = Math.max(part.offsetWidth, 1040) + 40;
  page.style.cssText = `background: white; box-sizing: border-box; color: #1b232e; font-family: Arial, sans-serif; padding: 20px; width: ${width}px`;
  const heading = Object.assign(document.createElement("div"), { textContent: title });
  heading.style.cssText = "font-size: 24px; font-weight: bold; line-height: 1.3; margin-bottom: 8px";
  page.append(heading, part.cloneNode(true));
  const height = document.body.appendChild(page).offsetHeight + 10;
  page.remove();
  page.style.height = `${height}px`;
  page.prepend(style);
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><foreignObject width="100%" height="100%"/></svg>`;
  const svg = new DOMParser().parseFromString(frame, "image/svg+xml").documentElement;
  svg.firstChild.append(page);
  await saveSvg(svg, width, height, title, "png");
}

async function saveSvg(svg, width, height, title, format) {
  const text = new XMLSerializer().serializeToString(svg);
  let file = new Blob([text], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}` });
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
  const within = holder ? document.getElementsByClassName(holder)[0] : buttons.closest("figure");
  const [plot, part] = [".js-plotly-plot", ".mamcr-front"].map((kind) => within?.querySelector(kind));
  if (plot) saveChart(plot, title, sentence, format);
  else if (part) savePart(part, title);
});
