-- The report's style sheet, for a phone, a desk and paper.
return [[
:root { --ink: #1c2430; --faint: #566070; --rule: #d9dee5; --certified: #0b5fa5; --measured: #7d8b9c; --alert: #a8410a }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 50rem; margin: 0 auto; padding: 2rem 1rem 3rem; color: var(--ink); background: #fff;
  font: 1rem/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; overflow-wrap: anywhere }
h1 { margin: .4rem 0 1rem; font-size: clamp(1.3rem, 4.5vw, 1.9rem); font-weight: 400; line-height: 1.3 }
h1 b { color: var(--certified) }
h2 { margin: 2.4rem 0 .6rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: 1.2rem }
h2, h3, .lead { break-after: avoid }
h3 { margin: 1.4rem 0 .3rem; font-size: 1rem }
p, ul, dl { margin: .6rem 0 }
ul { padding-left: 1.2rem }
.faint, figcaption, .axis, thead { color: var(--faint); font-size: .875rem }
.badge { display: inline-block; padding: 0 .55rem; border: 1px solid; border-radius: 1rem; color: var(--faint);
  font-size: .75rem; font-weight: 400; vertical-align: .15rem }
.badge.certified { color: var(--certified) }
.unmet { color: var(--alert); font-weight: 700 }
.alert { padding: .6rem .9rem; border-left: 4px solid var(--alert); background: #fdf3ea }
dl { display: grid; grid-template-columns: minmax(5rem, 22%) 1fr; gap: .4rem 1rem }
dt { font-weight: 700 }
dd { margin: 0 }
pre, .own { padding: .8rem; background: #f3f5f8; font-size: .8rem }
pre { white-space: pre-wrap }
.own div { padding-left: 2ch; text-indent: -2ch; break-inside: avoid }
.own .under { margin-left: 2ch }
.own .further { margin-left: 4ch }
pre, code, .own { font-family: ui-monospace, "DejaVu Sans Mono", monospace }
.scrolls { margin: .8rem 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .4rem; border-bottom: 1px solid var(--rule); font-weight: 400; text-align: right;
  overflow-wrap: normal }
th:first-child { min-width: 6rem; padding-left: 0; text-align: left; overflow-wrap: anywhere }
thead th { vertical-align: bottom }
.words td, .words th { text-align: left; overflow-wrap: anywhere }
.words :last-child { text-align: right; overflow-wrap: normal }
.matrix td, .matrix thead th + th { text-align: center; overflow-wrap: anywhere }
.matrix td { white-space: nowrap }
.bars { margin: 1rem 0 }
.bars > div { display: grid; grid-template-columns: 1fr auto; gap: .1rem 1rem; margin: .55rem 0; font-size: .9rem }
.bars svg { grid-column: span 2; width: 100%; height: .8rem }
.certified { fill: var(--certified) }
.measured, .dots { fill: var(--measured) }
rect.reference { fill: #d5dae1 }
circle.dots { opacity: .55 }
circle.certified { stroke: #fff; stroke-width: 1.5 }
figure { margin: 1rem 0 }
.frame { height: 18rem; padding: .8rem 1.6rem 1.6rem 3.8rem }
.frame > svg { width: 100%; height: 100% }
svg { overflow: visible }
line { stroke: var(--rule) }
polyline { fill: none; stroke: var(--ink); stroke-width: 2; vector-effect: non-scaling-stroke }
polyline.reference { stroke-width: 1; stroke-dasharray: 5 4 }
text { fill: var(--faint); font-size: .75rem }
text.below { text-anchor: middle }
text.beside { text-anchor: end }
.axis.below, figcaption { text-align: center }
.key { display: inline-block; margin: .3rem .6rem 0 }
.key::before { content: ""; display: inline-block; width: .7rem; height: .7rem; margin-right: .4rem;
  border-radius: 50%; background: var(--measured); vertical-align: middle }
.key.certified::before { background: var(--certified) }
.key.line::before, .key.reference::before { width: 1.2rem; height: 0; border-top: 2px solid var(--ink);
  border-radius: 0; background: none }
.key.reference::before { border-top: 1px dashed var(--ink) }
figure, dl, tr, p, pre, li, .alert, .bars > div { break-inside: avoid }
@media (max-width: 30rem) { dl { display: block } dd { margin-bottom: .5rem } table { font-size: .8rem } }
@page { margin: 18mm }
@media print { html { font-size: 10pt } body { max-width: none; padding: 0 } .scrolls { overflow: visible } }
]]
