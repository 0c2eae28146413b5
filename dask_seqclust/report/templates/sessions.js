const { blank, contents } = json("index-figures");
for (const [id, { data, right, bottom, height }] of Object.entries(contents)) {
  const copy = Bokeh.require("document").Document.from_json(blank);
  const [plot] = copy.roots();
  plot.setv({ height, name: `index-${id}` });
  plot.x_range.end = right;
  plot.y_range.start = bottom;
  plot.renderers[0].data_source.data = data;
  await Bokeh.embed.add_document_standalone(copy, document.getElementById(`figure-index-${id}`));
}

const fields = [...document.querySelectorAll("input.rename")];
const typedName = (field) => field.value.trim() || field.defaultValue;
for (const field of fields) {
  field.oninput = () => {
    for (const name of document.querySelectorAll(`[data-name="${field.dataset.cluster}"]`)) {
      name.textContent = typedName(field);
    }
  };
}
document.getElementById("rename").onclick = () => {
  document.body.classList.add("renaming");
  fields[0].focus();
};
document.getElementById("save").onclick = async () => {
  const bytes = Uint8Array.from(atob(json("packed-model")), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(unpacked).text()).split("\n");
  // The file has a line for each cluster. All others stay as they are, to the last digit.
  const first = lines.indexOf('  "clusters": [') + 1;
  for (const field of fields.filter((field) => field.value != field.defaultValue)) {
    const at = first + Number(field.dataset.cluster);
    const [, cluster, comma] = lines[at].match(/^ *(.*?)(,?)$/s);
    lines[at] = `    ${JSON.stringify({ ...JSON.parse(cluster), name: typedName(field) })}${comma}`;
  }
  const href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "application/json" }));
  element("a", { href, download: "model.json" }).click();
};
