-- Saved models and accumulators: each is refused with a message, or loads and works.
local core = require "pacile.core"
local json = require "pacile.support.json"
local mutate = require "tests.fuzz.mutate_json"
local pacile = require "pacile"
local schema = require "pacile.data.schema"

-- Most inputs get the checksum that their content needs, as a forger's would.
local function prepare(text)
  local document = #text % 16 ~= 0 and json.decode(text)
  if type(document) ~= "table" then
    return text
  end
  local sealed, result = pcall(function()
    document.checksum = nil
    document.checksum = core.codec.checksum(json.encode(document))
    return json.encode(document)
  end)
  return sealed and result or text
end

-- Numbers that are each valid may still overflow together, or make a singular system. Both have a named error.
local function unless_extreme(action, ...)
  local done, result = xpcall(action, debug.traceback, ...)
  if done then
    return result
  elseif not (result:find("too large") or result:find("not finite") or result:find("singular")
      or result:find("at most 1e200")) then
    error(result, 0)
  end
end

local ITEM = { signal = 0.5, other = 1, region = "north" }
local ROWS = {
  items = { ITEM, { signal = 2, other = 1 } },
  pairs = { { ITEM, ITEM } },
  sentence = { "a", "b", columns = { { "a", "b" }, { "X", "Y" }, { "_", "_" }, { "_", "_" } }, fields = ITEM },
}

local function use_model(model)
  local _ = tostring(model) .. tostring(model.certificate) .. tostring(model.loss)
  local row = schema.of(model).items and ROWS[schema.of(model).pair and "pairs" or "items"]
    or schema.of(model).sequences and not model.tag_names and ROWS.sentence
  if row then
    -- The file may have changed what a row has, so only a slip in the library counts.
    local answered, problem = pcall(model.answer, model, row)
    return assert(answered or not problem:find("attempt to") and not problem:find("bad argument"), problem)
  elseif model.tag_names then
    -- The file may have changed what a token has, and then it is refused.
    local tokens = { "a", "b", "c", numbers = { { 1 }, { pacile.data.missing }, { -1e9 } } }
    local answered, problem = pcall(model.answer, model, tokens)
    return assert(answered or problem:find("should have"), problem)
  end
  local width, texts = #model.feature_names, schema.of(model).texts
  if texts then
    return unless_extreme(model.answer, model, { [texts[1]] = "a b, É" })
  end
  local x = pacile.rng(1):normal(2, width):set(2, width, pacile.data.missing)
  unless_extreme(model.predict, model, x)
  unless_extreme(model.predict, model, x:to_sparse())
  unless_extreme(model.predict_one, model, x:row(1))
  unless_extreme(model.predict_one, model, { [width] = 0 })
  unless_extreme(pairs, model) -- computes every field
  if model.posterior then
    unless_extreme(model.sample, model, x)
  end
end

local function use_accumulator(accumulator)
  local model = unless_extreme(accumulator.fit, accumulator, { lambda = 1, standardize = accumulator.rows % 2 == 0 })
  if model then
    use_model(model)
  end
  unless_extreme(accumulator.merge, accumulator, accumulator)
end

local function run(text)
  local is_accumulator = text:find("pacile accumulator", 1, true)
  local decode = is_accumulator and pacile.accumulator.decode or pacile.decode
  local loaded, problem = decode(text)
  if loaded and #text % 4 == 1 then
    assert(decode(loaded:encode()))
  end
  if loaded then
    (is_accumulator and use_accumulator or use_model)(loaded)
  else
    assert(type(problem) == "string", "a refusal without a message")
  end
end

return { prepare = prepare, mutate = mutate, run = run }
