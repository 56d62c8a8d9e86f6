-- Usage: text_work.lua WORK FILE MODEL. pacile's side of text.lua: it does one piece of work, and prints JSON.
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"

local data = assert(pacile.data.read(arg[2], { target = "category" }))
local work = {}

function work.features()
  return measure.time(function()
    return pacile.features.text({}):fit(data.texts)(data.texts)
  end)
end

function work.answer()
  local model = assert(pacile.load(arg[3]))
  return measure.time(function()
    for row = 1, #data.texts, 20 do
      model:answer(data.texts[row])
    end
  end) / math.ceil(#data.texts / 20)
end

function work.load()
  local start = measure.seconds()
  assert(pacile.load(arg[3])):answer(data.texts[1])
  return measure.seconds() - start
end

-- In each copy of a text, one word is misspelt in a way of its own, so that the vocabulary grows too.
local function certify_copies(copies)
  local rng, texts, y = pacile.rng(1), {}, {}
  for row = 1, copies * #data.texts do
    local source = (row - 1) % #data.texts + 1
    local text = data.texts[source]
    local place = rng:integer(1, #text)
    texts[row] = text:sub(1, place - 1) .. string.char(rng:integer(97, 122)) .. text:sub(place + 1)
    y[row] = rng:uniform() < 0.1 and rng:integer(1, #data.class_names) or data.y:get(source, 1)
  end
  local start = measure.seconds()
  pacile.certify(pacile.data.new { texts = texts, y = y, class_names = data.class_names }, { held_share = 0.3 })
  return measure.seconds() - start
end

function work.once()
  return certify_copies(1)
end

function work.tenfold()
  return certify_copies(10)
end

print(json.encode { seconds = work[arg[1]](), megabytes = (measure.memory()) })
