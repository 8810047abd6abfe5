const [filter, trouble, shown] = ["filter", "trouble", "shown"].map(id =>
  document.getElementById(id));
const sections = Array.from(document.querySelectorAll(".incident, .namespace"), section => {
  const heading = section.querySelector("h3, b").textContent;
  const tiles = Array.from(section.querySelectorAll(".tile"), tile => ({
    tile, text: `${heading} ${tile.textContent}`.toLowerCase(),
  }));
  return { section, tiles };
});
const HEALTHY = ".tile.ok:not(.warned)";
function apply() {
  const terms = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  let visible = 0, total = 0;
  for (const { section, tiles } of sections) {
    const before = visible;
    for (const { tile, text } of tiles) {
      tile.hidden = !terms.every(term => text.includes(term))
        || (trouble.checked && tile.matches(HEALTHY));
      visible += !tile.hidden;
    }
    total += tiles.length;
    section.hidden = visible === before;
    // An incident opens to show what was found in it, and goes back to how it was afterwards.
    if (terms.length) {
      section.wasOpen ??= Boolean(section.open);
      section.open = true;
    } else if (section.wasOpen !== undefined) {
      section.open = section.wasOpen;
      delete section.wasOpen;
    }
  }
  document.querySelector(".overview").hidden = terms.length > 0;
  shown.value = `${visible} of ${total} rows`;
}
// Among hundreds of healthy tiles, the trouble in later namespaces would be out of sight.
trouble.checked = document.querySelectorAll(HEALTHY).length > 100
  && document.querySelector(`.tile:not(${HEALTHY})`) !== null;
filter.oninput = trouble.onchange = apply;
document.querySelector(".tools").hidden = false;
apply();
