-- Any text gives a message, or rows of items or trees that a model learns, saves and answers.
local pacile = require "pacile"

local VARIANTS = {
  { format = "libsvm" },
  { format = "csv", query = 1, target = -1 },
  { format = "csv", query = 1, target = -1, pair = { 2, 3 } },
  { format = "csv", query = 1, target = -1, by = 2, score = -2 },
  { format = "conllu", target = "HEAD" },
  { format = "conllu", target = "HEAD", by = "genre" },
  { format = "conllu", target = "HEAD", predicted = { 9, 10 }, score = "sure" },
}

local function learn(data, text, options)
  local learner = data.trees and pacile.learner.parser { passes = 1 }
    or options.pair and pacile.learner.ridge { lambda = 1 } or pacile.learner.lambdamart { rounds = 2, least_rows = 1 }
  local model = options.score and pacile.certify(data) or learner:fit(data)
  model = assert(pacile.decode(model:encode()))
  assert(model:risk(data) <= 1 + 1e-9, "attempt to lose more than 1")
  local again = pacile.data.parse(text:sub(1, #text * 3 // 4), { format = options.format, like = model })
  return again and model:predict(again)
end

local function try(text, options)
  local data, problem = pacile.data.parse(text, options)
  assert(data or type(problem) == "string", "a refusal without a message")
  if data and data.y and (data.items or data.trees) then
    -- Rows may be refused for their grades or their sizes, but never by a slip in the library.
    local done, refusal = pcall(learn, data, text, options)
    assert(done or not refusal:find("attempt to") and not refusal:find("bad argument"), refusal)
  end
end

-- A seed suits only one format, so each input is tried in all the ways.
return {
  run = function(text)
    for _, options in ipairs(VARIANTS) do
      try(text, options)
    end
  end,
}
