-- Chains, on words alone and on tokens with everything that they can have.
local commands = require "tests.support.commands"
local pacile = require "pacile"

local words = commands.data(30, 1, 0.2)

local tokens, tags = commands.lists(30, 2)
for row, sequence in ipairs(tokens) do
  sequence.columns, sequence.numbers = { {} }, pacile.rng(row):normal(#sequence, 2):set(1, 1, pacile.data.missing)
  for place, word in ipairs(sequence) do
    sequence.columns[1][place] = #word > 4 and "long" or "short"
  end
end
local rich = pacile.data.new { tokens = tokens, tags = tags }

local function own(sequence, position)
  return { "third before " .. (sequence[position - 3] or "") }
end

local function case(name, data, settings, given)
  settings.passes = 3
  return { name = name, data = data, learner = "chain", settings = settings, given = given, row = function(row)
    return data.tokens[row]
  end }
end

return {
  case("a chain on words", words, {}),
  case("a chain on whole sequences", words, { loss = pacile.loss.sequence {} }),
  case("a chain on columns and numbers", rich, { loss = pacile.loss.span {}, token_features = own },
    { token_features = own }),
}
