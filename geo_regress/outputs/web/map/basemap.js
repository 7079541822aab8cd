/** The switch for an online basemap. Nothing is requested until it is on. */

import { iconButton } from "./controls.js";

/**
 * The map's container has the class "gr-on-tiles" while tiles are on show, so a map with no
 * network keeps its own backdrop.
 * @param {L.Map} map
 * @param {import("../types.js").Basemap} basemap
 * @param {AbortSignal} signal
 */
export function basemapSwitch(map, { url, options, startsOn, muted }, signal) {
  const tiles = L.tileLayer(url, { ...options, maxZoom: 24, className: muted ? "gr-muted" : "" });
  const { classList } = map.getContainer();
  const button = iconButton("basemap", "Online basemap", () => turn(!map.hasLayer(tiles)));
  /** @param {boolean} on */
  function turn(on) {
    button.ariaPressed = String(on);
    classList.remove("gr-on-tiles");
    if (on) tiles.addTo(map);
    else tiles.remove();
  }
  tiles.on("tileload", () => classList.toggle("gr-on-tiles", map.hasLayer(tiles)));
  signal.addEventListener("abort", () => turn(false));
  // By then the map is on its features, and asks for no other tiles.
  queueMicrotask(() => turn(startsOn));
  return button;
}
