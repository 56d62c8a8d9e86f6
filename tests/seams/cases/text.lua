-- Models of texts, and logistic regression.
local generate = require "tests.support.generate"
local messages = require "tests.support.messages"
local pacile = require "pacile"

local data = messages.data(40, 1, 0.1)
local function text_of(row)
  return data.texts[row]
end

local numbers = generate.labelled(40, 2, 2)
local subjects = messages.lists(40, 2)
local mixed = pacile.data.new { x = numbers.x, y = numbers.y, texts = { body = data.texts, subject = subjects } }

return {
  { name = "texts", data = data, learner = "auto", settings = {}, row = text_of },
  {
    name = "ridge on texts",
    data = data,
    learner = "ridge",
    settings = { features = { pacile.features.text { terms = 60 } } },
    row = text_of,
  },
  {
    name = "two texts beside numbers",
    data = mixed,
    learner = "auto",
    settings = { terms = 80 },
    row = function(row)
      local cells = { body = data.texts[row], subject = subjects[row] }
      for column, name in ipairs(mixed.feature_names) do
        cells[name] = mixed.x:get(row, column)
      end
      return cells
    end,
  },
  { name = "logistic", data = numbers, learner = "logistic", settings = {} },
}
