/** All that a page needs besides its content. It loads nothing from elsewhere. */

export const styles: string = `
:root { color-scheme: light dark; --paper: #f6f5f1; --card: #fff; --ink: #1d2330; --soft: #636b7a; --rule: #e2e1db;
  --accent: #2563b8; --inserted: #1a7f45; --updated: #a86400; --deleted: #c0362c; --inplace: #0e7490; --null: #93409b }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #14171d; --card: #1c2028; --ink: #e6e8ec; --soft: #9aa3b2; --rule: #303643; --accent: #6ea8f5;
    --inserted: #52c585; --updated: #e8ad4a; --deleted: #f2827a; --inplace: #56c2dc; --null: #d08fd8 } }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
[hidden] { display: none !important }
body { margin: 0 auto; max-width: 1180px; padding: 36px 24px; background: var(--paper); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 2px 0 4px; font-size: min(28px, 5.5vw); line-height: 1.2; letter-spacing: -.01em }
h1, h2, p, li, td { overflow-wrap: anywhere }
h2 { margin: 0 0 10px; font-size: 15px }
p { margin: 0 }
small, footer, .soft { color: var(--soft) }
footer { margin-top: 20px; font-size: 13px }
.kind { color: var(--accent); font-size: 12px; font-weight: 700; letter-spacing: .09em; text-transform: uppercase }
.inserted { --hue: var(--inserted) } .updated { --hue: var(--updated) }
.deleted { --hue: var(--deleted) } .inplace { --hue: var(--inplace) }
.s0 { --hue: #2f7ed8 } .s1 { --hue: #e07b12 } .s2 { --hue: #2a9d68 } .s3 { --hue: #cf4a6b }
.s4 { --hue: #8b63d0 } .s5 { --hue: #19a0b5 } .s6 { --hue: #a08a1c } .s7 { --hue: #7b8494 }
.figures, .panels { display: flex; flex-wrap: wrap; gap: 12px; margin: 18px 0 12px }
.panels { margin-top: 0 }
.figures div, section { min-width: 0; padding: 14px 16px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px }
.figures div { flex: 1 1 130px; min-width: min-content; color: var(--soft) }
.figures b { display: block; font-size: 26px; line-height: 1.25; color: var(--hue, var(--ink)) }
.panels section { flex: 1 1 38%; min-width: min(100%, 300px); break-inside: avoid }
.panels .wide { flex-basis: 100% }
.notes { margin: 0 0 12px; padding: 0; list-style: none }
.notes li { margin: 4px 0; padding: 1px 12px; border-left: 3px solid var(--hue, var(--rule)); white-space: pre-wrap }
.bars { display: grid; grid-template-columns: fit-content(62%) auto 1fr; gap: 5px 12px; align-items: center;
  overflow-wrap: anywhere }
.bars > i { height: 10px; min-width: 2px; border-radius: 3px; background: var(--hue, var(--accent)) }
.number { text-align: right; white-space: nowrap }
svg { display: block; width: 100%; min-width: 760px; overflow: visible }
svg text { font-size: 12px; fill: var(--soft) }
svg .updated, .legend .updated { --hue: #e5a23a }
svg line { stroke: var(--rule) }
svg rect, svg circle { fill: var(--hue) }
svg polyline { fill: none; stroke: var(--hue); stroke-width: 2.2; stroke-linejoin: round }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-top: 8px; font-size: 13px }
.legend > span::before { content: "■ "; color: var(--hue) }
.lanes { display: grid; grid-template-columns: fit-content(20%) 1fr; gap: 5px 12px; align-items: center;
  overflow-wrap: anywhere }
.lane { position: relative; height: 26px; font-size: 13px; line-height: 26px }
.lane > span { position: absolute; height: 100%; min-width: 2px; overflow: hidden; white-space: nowrap;
  text-indent: 6px; text-overflow: ellipsis; border-left: 2px solid var(--hue, var(--rule));
  background: color-mix(in srgb, var(--hue, transparent) 17%, transparent) }
.lane .value { white-space: pre }
.tools { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: center; margin-bottom: 8px }
.tools h2 { margin: 0 }
.tools output { flex: 1; color: var(--soft) }
input, select { max-width: 100%; padding: 5px 9px; font: inherit; color: inherit; background: var(--paper);
  border: 1px solid var(--rule); border-radius: 7px }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 6px 16px 6px 0; text-align: left; vertical-align: top; border-top: 1px solid var(--rule) }
th { border: 0; color: var(--soft); font-size: 12.5px; white-space: nowrap }
td { overflow-wrap: break-word }
td.rest { width: 55%; overflow-wrap: anywhere }
.tight, .mark, td.number { white-space: nowrap }
.tight { width: 1% }
.origin small { display: block; min-width: 16em }
.mark { color: var(--hue); font-weight: 600 }
.value { white-space: pre-wrap; unicode-bidi: isolate }
.null { color: var(--null); font-size: .88em; font-style: italic }
.pair { display: inline-block; margin-right: 14px }
del, ins { padding: 0 4px; border-radius: 4px; text-decoration: none }
del { color: var(--soft); background: color-mix(in srgb, var(--deleted) 11%, transparent) }
ins { font-weight: 600; background: color-mix(in srgb, var(--inserted) 14%, transparent) }
@page { margin: 14mm }
@media print {
  body { max-width: none; padding: 0; background: none; zoom: .72 }
  input, select { display: none }
  body > section { padding: 8px 0; border: 0 }
  .scroll { overflow: visible }
  .wrap td, .wrap th { overflow-wrap: anywhere; white-space: normal }
  tr, .figures { break-inside: avoid }
  .tools { break-after: avoid } }`;

/** A choice of a list matches a row that names it in the data attribute of that list's name. */
export const script: string = `
const rows = [...document.querySelectorAll("#rows tbody tr")];
const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
const [search, shown] = ["input", "output"].map((name) => document.querySelector(name));
const lists = [...document.querySelectorAll("select")];
const all = shown.textContent;
function filter() {
  const words = search.value.toLowerCase().split(/\\s+/).filter(Boolean);
  const chosen = lists.filter((list) => list.value);
  let count = 0;
  rows.forEach((row, at) => {
    const matches = words.every((word) => texts[at].includes(word))
      && chosen.every((list) => row.dataset[list.name].split(" ").includes(list.value));
    row.hidden = !matches;
    count += matches;
  });
  const asked = [...chosen.map((list) => list.selectedOptions[0].text), ...words].join(", ");
  shown.textContent = asked ? count.toLocaleString("en") + " of " + all + ": " + asked : all;
}
for (const control of [search, ...lists]) control.hidden = false;
document.addEventListener("input", filter);
addEventListener("pageshow", filter);`;
