-- Predictions for one row of plain Lua values, as a host asks for them.
local answers = require "pacile.data.answers"
local check = require "pacile.support.check"
local core = require "pacile.core"
local inputs = require "pacile.data.inputs"
local named_rows = require "pacile.model.named_rows"
local predict = require "pacile.model.predict"
local program = require "pacile.model.program"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local text_step = require "pacile.features.text"

local serving = {}

---@param texts any[] changed in place
---@return string[][]
local function as_columns(texts)
  for index, text in ipairs(texts) do
    texts[index] = { text }
  end
  return texts
end

---@param row table<integer, number>
---@param width integer
---@return pacile.Matrix
local function by_number(row, width)
  return check.is_list(row) and core.matrix.from({ row }, "x") or core.matrix.sparse({ row }, width)
end

---@param row table<integer, number>
---@return table<integer, number>
local function nan_as_missing(row)
  local cells = {}
  for column, value in next, row do
    cells[column] = value == value and value or core.matrix.missing
  end
  return cells
end

---@param state pacile.ModelState
---@param row any a list of numbers, a table by column number or by name, a matrix, a text or a list of tokens
---@return pacile.Raw
---@return string? warning of a category that the model lacks
function serving.raw(state, row)
  local kind, width = inputs.kinds_in(state.schema)[1], state.widths[1]
  if kind and kind.of_row then
    local columns, warning = kind.of_row(state.schema, row, named_rows.read)
    return { x = core.matrix.zeros(1, 0), [kind.name] = columns }, warning
  elseif core.matrix.is_matrix(row) then
    if row:shape() ~= 1 then
      check.fail("the matrix must have one row, not %d; predict takes several", (row:shape()))
    end
    return predict.raw(state, row)
  elseif kind or type(row) ~= "table" or type(next(row)) ~= "number" then
    local x, texts, warning = named_rows.read(state.schema, row)
    return { x = x, texts = texts and as_columns(texts) }, warning
  end
  local x = by_number(row, width)
  if select(2, x:shape()) ~= width then
    check.fail("x has %d features, but the model takes %d", select(2, x:shape()), width)
  end
  local sum = x:sum()
  return { x = schema.mark_missing(state.schema, sum == sum and x or by_number(nan_as_missing(row), width)) }
end

---@param state pacile.ModelState
---@param row any
---@return any output as plain Lua values
---@return string? warning
function serving.output(state, row)
  local raw, warning = serving.raw(state, row)
  local scores = predict.rounded(state, predict.scores(state, raw))
  return rules.of(state).plain(state, rules.decide(state, scores, raw), 1), warning
end

---@class pacile.MethodSettings: pacile.RowNames
---@field model pacile.Model
---@field general fun(model: pacile.Model, row: any): any it takes every call that C can't finish
---@field rounds boolean
---@field decode? function a built-in loss's. Without it, the result is the matrix of scores
---@field is_list? boolean an output has several cells
---@field words? string[] the name of each class or label, to give in place of its number
---@field finish? fun(result: any): any

---How C gets from a row to the program's input, if it can.
---@param state pacile.ModelState
---@param own pacile.Program
---@return pacile.RowNames?
local function reading_of(state, own)
  if own.is_whole and not (state.schema.missing_numbers or inputs.kinds_in(state.schema)[1]) then
    return named_rows.for_core(state.schema)
  end
  local vocabulary = state.widths[1] == 0 and not own.reads_raw and text_step.lone_vocabulary(own.first_steps)
  return vocabulary and { vocabulary = vocabulary, names = {}, sources = core.matrix.zeros(0, 2) } or nil
end

---How C gets from scores to an output, or hands them back to the decision rule.
---@param state pacile.ModelState
---@param in_words boolean
---@return table
local function ending(state, in_words)
  local rule, loss = rules.of(state), protocol.of(state.loss)
  local function said(output)
    return (rule.in_words(state, output))
  end
  local is_list = loss.plain == core.loss.row
  if rule ~= rules.kinds.decoder or scorers.of(state.head).decode or not core.loss.is_decoder(loss.decode) then
    return {
      finish = function(scores)
        local output = rule.plain(state, rule.decide(state, scores), 1)
        if in_words then
          return said(output)
        end
        return output
      end,
    }
  end
  local listed = in_words and answers.of_loss(loss).words
  local words = listed and listed(state.schema) or nil
  -- A loss may have more classes or labels than the data named.
  local count = is_list and select(2, loss.decode(core.matrix.zeros(0, loss.dimension)):shape()) or loss.dimension
  words = words and #words >= count and words or nil
  return { decode = loss.decode, is_list = is_list, words = words, finish = in_words and not words and said or nil }
end

---A model's `predict_one`, or with `in_words` its `answer`: one call of C, if that runs the whole program, or the
---scorer's shortcut.
---@param state pacile.ModelState
---@param model pacile.Model
---@param general fun(model: pacile.Model, row: any): any the same method, for any model and row
---@param in_words boolean
---@return function
function serving.method(state, model, general, in_words)
  local own, scorer = program.of(state), scorers.of(state.head)
  local round = scorer.round
  local shortcut = scorer.shortcut and not state.rule
    and scorer.shortcut(state.head, protocol.of(state.loss), state.schema)
  if shortcut then
    return function(self, row)
      local output = rawequal(self, model) and shortcut(row)
      if output then
        return output
      end
      return general(self, row)
    end
  end
  local reading = own.code and not (state.rule or {}).thresholds and reading_of(state, own)
  if not reading or round and round ~= core.features.round_rows then
    return general
  end
  return own.code:method(check.merge(reading, ending(state, in_words),
    { model = model, general = general, rounds = round ~= nil and predict.rounds(state) }))
end

return serving
