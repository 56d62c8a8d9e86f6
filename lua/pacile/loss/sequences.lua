-- Losses on a tag for each token. Their embeddings are too large to write down, so a chain decodes them by parts.
local check = require "pacile.support.check"
local core = require "pacile.core"
local listed = require "pacile.loss.listed"
local map = require("pacile.math.batch").map
local runtime_module = require "pacile.support.runtime_module"
local spans = require "pacile.data.spans"

---What a scorer knows of one sequence's tags.
---@class pacile.SequenceScores
---@field tags string[] all that it can give
---@field decode fun(self: pacile.SequenceScores, method: pacile.Decoding): string[], number and the loss to expect
---@field marginals fun(self: pacile.SequenceScores): pacile.Matrix each tag's chance, in a row for each token

local function wrong_share(z, y)
  local wrong = 0
  for place = 1, #y do
    wrong = wrong + (z[place] == y[place] and 0 or 1)
  end
  return wrong / math.max(#y, 1)
end

local function span_loss(z, y)
  local predicted, actual = spans.of(z), spans.of(y)
  local both = #predicted + #actual
  return both == 0 and 0 or 1 - 2 * #spans.shared(predicted, actual) / both
end

local function check_tags(batch, what, title)
  if type(batch) ~= "table" then
    check.fail("the %s needs sequences of tags, and %s is a matrix: give tokens and tags, or read a CoNLL file", title,
      what)
  end
  for row, tags in ipairs(batch) do
    for place = 1, type(tags) == "table" and #tags or 1 do
      if type(tags) ~= "table" or type(tags[place]) ~= "string" then
        check.fail("row %d of %s must be a list of tags, each a string", row, what)
      end
    end
  end
end

---@param name string
---@param own table its part of the definition, with `value` for one sequence and the method of `decoding`
---@return pacile.LossKind
local function kind(name, own)
  local definition, as_list = listed.define(check.merge(own, { output = "sequence" }),
    "the %s has no finite embedding: learn it with pacile.learner.chain")

  function definition.check(y)
    check_tags(y, "y", own.title)
  end

  function definition.values(z, y)
    check_tags(z, "z", own.title)
    check_tags(y, "y", own.title)
    if #z ~= #y then
      check.fail("there are %d outputs for %d answers", #z, #y)
    end
    local values = {}
    for row, tags in ipairs(y) do
      if #z[row] ~= #tags then
        check.fail("row %d has %d predicted tags for %d true ones", row, #z[row], #tags)
      end
      values[row] = own.value(z[row], tags)
    end
    return core.matrix.column(values)
  end

  ---@param scores pacile.SequenceScores[]
  function definition.decode(scores)
    return map(as_list(scores), function(each)
      return each:decode(own.decoding)
    end)
  end

  ---One minus the loss that the scorer expects of each output.
  ---@param scores pacile.SequenceScores[]
  function definition.confidence(scores)
    return core.matrix.column(map(scores, function(each)
      return 1 - select(2, each:decode(own.decoding))
    end))
  end

  function definition.export()
    return runtime_module.new("pacile.runtime.loss.sequences", { decoding = own.decoding })
  end

  function definition.export_confidence()
    return runtime_module.new("pacile.runtime.loss.sequences", { decoding = own.decoding, confidence = true })
  end

  return {
    name = name,
    validators = {},
    from_data = function()
      return {}
    end,
    define = function()
      return definition
    end,
  }
end

return {
  token = kind("token", {
    title = "token loss",
    meaning = "the share of wrong tags in a sequence",
    value = wrong_share,
    decoding = "tokens",
  }),
  span = kind("span", {
    title = "span loss",
    meaning = "one minus a sequence's span F1",
    value = span_loss,
    decoding = "spans",
  }),
  sequence = kind("sequence", {
    title = "sequence loss",
    meaning = "1 unless every tag of a sequence is right",
    value = function(z, y)
      return wrong_share(z, y) > 0 and 1 or 0
    end,
    decoding = "path",
    binary = true,
  }),
}
