---The parts of the HTML page that never change.
local M = {}

M.HEAD = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dcdfe5; --text: #1b1f27; --faint: #59616f;
  --bad: #c2262e; --stuck: #9a5b00; --busy: #1f62c4; --ok: #1b7a43;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111419; --card: #1a1e26; --line: #2f3541; --text: #e5e8ee; --faint: #9aa3b2;
    --bad: #ff7b7b; --stuck: #eab04d; --busy: #79b0ff; --ok: #5fcb8a;
  }
}
.bad { --tone: var(--bad) } .stuck { --tone: var(--stuck) } .busy { --tone: var(--busy) }
.ok { --tone: var(--ok) } .none { --tone: var(--faint) }
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text);
  font: 14px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
  font-variant-ligatures: none }
main { max-width: 1160px; margin: auto; padding: 24px }
h1 { display: flex; align-items: center; gap: 10px; margin: 0; font-size: 22px }
h2 { margin: 0 0 10px; color: var(--faint); font-size: 12px; letter-spacing: .06em;
  text-transform: uppercase }
h3 { margin: 14px 0 8px; font-size: 15px }
header p { margin: 4px 0 18px }
header p, small, .faint { color: var(--faint) }
code, pre { font: 12.5px/1.6 ui-monospace, Menlo, Consolas, monospace }
.symbol { display: inline-grid; flex: none; place-items: center; width: 1.35em; height: 1.35em;
  border-radius: 50%; background: var(--tone); color: var(--card); font-size: .9em;
  font-weight: 700; line-height: 1 }

.overview { display: grid; gap: 12px; margin-top: 12px;
  grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }
.overview section, .tile, .incident { border: 1px solid var(--line); border-radius: 8px;
  background: var(--card) }
.overview section { display: flex; flex-direction: column; padding: 14px 16px }
.totals { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 12px 20px;
  margin: auto 0; padding: 0 12px 12px 0; list-style: none }
.totals b { display: block; color: var(--tone); font-size: 36px; line-height: 1.25 }
.totals li > span { display: flex; align-items: center; gap: 6px }
.causes { width: 100%; border-spacing: 0; white-space: nowrap; font-variant-numeric: tabular-nums }
.causes .symbol { margin-right: 2px; font-size: .75em; vertical-align: 1px }
.causes th { font-weight: 400; text-align: left }
.causes td { text-align: right }
.track { width: 100%; padding: 0 12px }
.bar { height: 10px; border-radius: 0 3px 3px 0; background: var(--tone); opacity: .75;
  print-color-adjust: exact }

.tools { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 16px; margin-bottom: 12px }
#filter { flex: 1 1 240px; padding: 7px 12px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); color: inherit; font: inherit }
#filter::placeholder { color: var(--faint) }
.grid { display: grid; gap: 8px;
  grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)) }
.tile:not(.ok), .incident { border-left: 4px solid var(--tone) }
.tile.ok { padding-left: 3px }
.tile.ok.warned { border-color: var(--stuck) }
.tile[open] { grid-column: 1 / -1 }
summary { display: grid; grid-template-columns: auto 1fr auto; align-items: center; gap: 0 10px;
  padding: 8px 12px; cursor: pointer; list-style: none }
summary::-webkit-details-marker { display: none }
summary .symbol { grid-row: 1 / 3 }
summary b { font-weight: 600 }
summary small { grid-column: 2; font-size: 12.5px }
summary::after { content: ""; grid-area: 1 / 3 / 3; width: 7px; height: 7px; rotate: -45deg;
  border: solid var(--faint); border-width: 0 1.5px 1.5px 0 }
[open] > summary::after { rotate: 45deg }
.more { padding: 2px 16px 6px 39px; border-top: 1px solid var(--line) }
.more > * { margin: 8px 0 }
.hint::before { content: "Hint: "; font-weight: 600 }
.warning { color: var(--stuck) }
p.warning::before { content: "Warning: "; font-weight: 600 }
.incident { margin-bottom: 8px }
.incident > summary { padding: 12px 14px }
.incident > summary > b, .incident > summary > .symbol { font-size: 16px }
.incident > .grid { padding: 12px 14px; border-top: 1px solid var(--line) }
.line { grid-column: 2; margin-top: 4px }
.evidence { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 2px 16px;
  padding: 0 0 0 12px; border-left: 2px solid var(--line); font-size: 13px }
.evidence li { display: contents }
.evidence span { white-space: pre-wrap }
.evidence code { color: var(--faint) }
@media (max-width: 600px) {
  main { padding: 16px 12px } h1 { font-size: 18px }
  .more { padding-left: 16px } .totals li { flex: 1 0 40% }
  .evidence { display: block } .evidence li > * { display: block }
}
pre { padding: 8px 12px; border-radius: 6px; background: var(--page); white-space: pre-wrap }
</style>
]]

M.FILTER = [[
<div class="tools" hidden>
<input id="filter" type="search" aria-label="Filter"
  placeholder="Filter by name, namespace, status, cause or message">
<label><input id="trouble" type="checkbox"> Only trouble</label>
<output id="shown" class="faint"></output>
</div>
]]

M.SCRIPT = [[
<script>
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
</script>
]]

return M
