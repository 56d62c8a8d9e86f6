-- Messages with noisy topics and many rare words, which a model that had seen the held rows would learn by heart.
local messages = require "tests.support.messages"
local pacile = require "pacile"

local POPULATION = 600

local texts, topics = messages.lists(POPULATION, 5, 0.4)
for row, text in ipairs(texts) do
  texts[row] = ("%s %s"):format(text, (tostring(row):gsub("%d", function(digit)
    return string.char(("a"):byte() + tonumber(digit))
  end)))
end
local population = pacile.data.new { texts = texts, y = topics, class_names = messages.TOPICS }

local function draw(rng)
  local rows = {}
  for index = 1, 60 do
    rows[index] = rng:integer(1, POPULATION)
  end
  return population:select(rows)
end

return {
  cases = {
    {
      problem = { name = "messages, m = 60", population = population, m = 60, draw = draw },
      method = {
        name = "holdout on texts",
        run = function(sample)
          return pacile.certify(sample, { delta = 0.05 })
        end,
      },
    },
  },
}
