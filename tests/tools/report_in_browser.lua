-- Lays out each kind of report in headless Chromium, at a phone's width and a desk's, and prints it to PDF.
-- Usage: report_in_browser.lua FOLDER. The pages and PDFs stay there, to be looked at.
local answers = require "pacile.data.answers"
local cases = require "tests.tools.report_cases"
local cjson = require "cjson"
local pacile = require "pacile"
local protocol = require "pacile.loss.protocol"
local scratch = require "tests.support.scratch"

local folder, profile = arg[1], scratch.folder()

local function run(command)
  local output, errors, status = scratch.run(command)
  assert(status == 0, errors)
  return output
end

local function chromium(flags, name)
  return run(table.concat({ os.getenv("CHROMIUM") or "chromium", "--headless --disable-gpu --disable-quic",
    "--no-first-run --disable-background-networking --disable-component-update --disable-sync",
    run("id -u") == "0\n" and "--no-sandbox" or "", "--user-data-dir=" .. scratch.quote(profile.root), flags,
    scratch.quote(folder .. "/" .. name) }, " "))
end

-- A report runs no script, so another page holds each one in a frame and measures it.
local INSPECTOR = [[
<!DOCTYPE html><meta charset="utf-8"><body><script>
const faults = [];
let inspected = 0;
function inspect(name, page, width) {
  const fault = text => faults.push(`${name} at ${width}px: ${text}`), all = query => [...page.querySelectorAll(query)];
  const box = element => element.getBoundingClientRect();
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) fault("it scrolls sideways");
  if (all("script, img").length) fault("a name became markup");
  if (box(all("h1")[0]).top > 400) fault("the claim is not on the first screen");
  if (!all("rect.certified").some(bar => box(bar).width > 0 && box(bar).height > 8)) fault("the bound has no bar");
  for (const line of all("polyline")) if (Math.max(box(line).width, box(line).height) < 50) fault("a line is lost");
  for (const picture of all("figure")) {
    const texts = [...picture.querySelectorAll("text")].map(box);
    texts.forEach((a, index) => {
      if (a.left < 0 || a.right > width || a.height < 11) fault("a tick is cut off or too small");
      if (texts.slice(0, index).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))
        fault("ticks overlap");
    });
  }
  inspected++;
}
for (const [name, text] of Object.entries(PAGES)) for (const width of [340, 1280]) {
  const frame = document.createElement("iframe");
  frame.style.cssText = `width: ${width}px; height: 9000px; border: 0`;
  frame.onload = () => inspect(name, frame.contentDocument, width);
  frame.srcdoc = text;
  document.body.append(frame);
}
onload = () => document.body.textContent = [`${inspected} layouts`, ...faults].join("\n");
</script>]]

local pages, faults, has_case = {}, {}, {}
for _, case in ipairs(cases) do
  pages[case.name] = pacile.report(cases[case.name]())
  has_case[answers.of_loss(protocol.of(cases[case.name]().loss))] = true
  scratch.write(("%s/%s.html"):format(folder, case.name), pages[case.name])
  local pdf = scratch.quote(("%s/%s.pdf"):format(folder, case.name))
  chromium("--no-pdf-header-footer --print-to-pdf=" .. pdf, case.name .. ".html")
  local printed = run("pdftotext " .. pdf .. " -")
  if not (printed:find("^[^\f]*With 95%% confidence") and printed:find("To repeat the run")) then
    faults[#faults + 1] = case.name .. ": a part is missing in print"
  elseif select(2, printed:gsub("\f", "")) > 6 then
    faults[#faults + 1] = case.name .. ": it takes over six pages"
  end
end
for _, kind in ipairs(answers.kinds) do
  faults[#faults + 1] = not has_case[kind] and "no case has answers of the kind " .. kind.name or nil
end
local inspector = INSPECTOR:gsub("PAGES", { PAGES = cjson.encode(pages):gsub("<", "\\u003c") })
scratch.write(folder .. "/inspector.html", inspector)
local found = chromium("--dump-dom", "inspector.html"):match("<body>(.-)</body>")
print(table.concat({ found, table.unpack(faults) }, "\n"))
os.exit(#faults == 0 and found == 2 * #cases .. " layouts", true)
