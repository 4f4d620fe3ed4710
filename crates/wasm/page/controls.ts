// The choice of axes, a slider for each axis that the view does not span, and the metadata.
import type { ZarrArray } from "../js/index.js";
import type { Axis } from "./dataset.js";
import { byId, element } from "./dom.js";
import { NONE, ROLES, type View, mayGiveColour, spansOf } from "./view.js";

const TITLES = { x: "Across", y: "Down", colour: "Red, green, blue" };

export function showControls(array: ZarrArray, axes: Axis[], view: View, choose: (view: View) => void): void {
  const choices = ROLES.flatMap((role) => {
    const fitting = [...axes.keys()].filter((axis) => role !== "colour" || mayGiveColour(array, axis));
    if (fitting.length === 0) return [];
    const options = fitting.map((axis) => new Option(axes[axis].name, `${axis}`));
    const select = element("select", { id: `axis-${role}` }, new Option("none", `${NONE}`), ...options);
    select.value = `${view[role]}`;
    select.onchange = () => {
      const axis = Number(select.value);
      // The role that had this axis gets the one that is set free.
      const other = axis === NONE ? undefined : ROLES.find((other) => view[other] === axis);
      choose({ ...view, ...(other && { [other]: view[role] }), [role]: axis });
    };
    return element("label", {}, TITLES[role], select);
  });

  const sliders = spansOf(array, view).flatMap((span, axis) => {
    if (span === array.shape[axis] || axis === view.colour) return [];
    const { name, label, hasCoordinate } = axes[axis];
    const slider = element("input", { id: `at-${axis}`, type: "range", max: `${array.shape[axis] - span}` });
    const output = element("output");
    slider.value = `${view.at[axis]}`;
    const showPlace = (): void => {
      output.value = slider.ariaValueText = hasCoordinate ? label(slider.valueAsNumber) : slider.value;
    };
    showPlace();
    slider.oninput = showPlace;
    slider.onchange = () => choose({ ...view, at: view.at.with(axis, slider.valueAsNumber) });
    return element("label", { className: "slider" }, element("span", {}, name), slider, output);
  });

  const focused = document.activeElement?.id;
  byId("axes").replaceChildren(...choices, ...sliders);
  if (focused) document.getElementById(focused)?.focus();
}

export function showMetadata(array: ZarrArray): void {
  const { chunkGrid: grid, dataType } = array;
  const facts = {
    Format: `Zarr v${array.zarrFormat}`,
    Shape: array.shape.join(" × ") || "No axes",
    Chunks: grid.name === "regular" ? array.chain.shape.join(" × ") : JSON.stringify(grid.configuration.chunk_shapes),
    "Data type": typeof dataType === "string" ? dataType : JSON.stringify(dataType),
    Codecs: JSON.stringify(array.chain.codecs),
    Attributes: array.attributesJson,
  };
  const entries = Object.entries(facts).flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  byId("metadata").replaceChildren(...entries);
}
