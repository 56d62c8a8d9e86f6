-- Ridge regression on more rows than memory holds: add batches, merge shards, then fit.
--
-- A single fit fills a missing cell with its column's mean, which is not known until the end. So a missing cell
-- gets a stand-in, and the moments also cover a mask of the missing cells. Any other fill is then a linear map.
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local envelope = require "pacile.support.envelope"
local fingerprint = require "pacile.model.fingerprint"
local json = require "pacile.support.json"
local load = require "pacile.model.load"
local model = require "pacile.model"
local moments = require "pacile.learner.ridge.moments"
local protocol = require "pacile.loss.protocol"
local scaling = require "pacile.features.scaling"
local schema = require "pacile.data.schema"
local sealed = require "pacile.support.sealed"
local signs = require "pacile.data.signs"
local store = require "pacile.loss.store"
local system = require "pacile.learner.ridge.system"
local unseen = require "pacile.loss.unseen"

local matrix = core.matrix

---What a set of rows comes to.
---@class pacile.Summary
---@field schema pacile.Schema
---@field loss table what a file keeps of it
---@field fingerprint? pacile.Fingerprint
---@field warnings? string[]
---@field stand_in pacile.Matrix
---@field moments pacile.Moments of the filled rows, and then of their mask if any cell was missing

---@param summary pacile.Summary
local function has_mask(summary)
  return select(2, summary.moments.origin:shape()) > select(2, summary.stand_in:shape())
end

---The moments with missing cells at stand_in + change.
---@param summary pacile.Summary
---@param change pacile.Matrix
---@param keep_mask boolean
---@return pacile.Moments
local function refilled(summary, change, keep_mask)
  local width, map = select(2, change:shape()), {}
  for column = 1, width do
    map[column] = { [column] = 1 }
  end
  for column = 1, has_mask(summary) and width or 0 do
    map[width + column] = { [column] = change:get(1, column), [width + column] = keep_mask and 1 or nil }
  end
  return moments.transform(summary.moments, matrix.sparse(map, keep_mask and 2 * width or width))
end

local MOST_WARNINGS = 100

---@param ... string[]?
---@return string[]
local function united_warnings(...)
  local all, seen = {}, {}
  for index = 1, select("#", ...) do
    for _, warning in ipairs(select(index, ...) or {}) do
      all[#all + 1], seen[warning] = not seen[warning] and #all < MOST_WARNINGS and warning or nil, true
    end
  end
  return all
end

---@param first? pacile.Summary
---@param second pacile.Summary
---@return pacile.Summary
local function combined(first, second)
  if not first then
    return second
  end
  local own, other = first.moments, second.moments
  if has_mask(first) or has_mask(second) then
    own, other = refilled(first, first.stand_in * 0, true), refilled(second, first.stand_in - second.stand_in, true)
  end
  local merged = moments.merge(own, other)
  matrix.check_cells(merged.gram, "the rows are too large: their Gram matrix")
  local both = check.merge(first, { moments = merged, warnings = united_warnings(first.warnings, second.warnings) })
  both.fingerprint = first.fingerprint and second.fingerprint
    and fingerprint.merge(first.fingerprint, second.fingerprint)
  return both
end

---@param data pacile.Data
---@param loss pacile.Loss
---@return pacile.Summary
local function summarize(data, loss)
  local task = base.task(data, loss)
  data = task.data
  local x, stand_in = task.x, task.fill or task.x:column_means()
  if task.fill then
    local zeros = stand_in * 0
    local mask = core.features.fill_missing(data.x, zeros + 1) - core.features.fill_missing(data.x, zeros)
    x = matrix.join { x, mask }
  end
  local sums = moments.of(x, task.loss.embed(data.y), core.linear.origin(x))
  matrix.check_cells(sums.gram, "the rows are too large: their Gram matrix")
  local new_tag = unseen.names(dataset.unseen(data))[1]
  return {
    schema = dataset.schema(data),
    loss = store.describe(loss, data.y),
    stand_in = stand_in,
    moments = sums,
    fingerprint = fingerprint.of(data),
    warnings = united_warnings(dataset.warnings_about(data, "columns"), {
      new_tag and ("the tag %s is left out, as the first batch fixed the labels"):format(check.show(new_tag)),
    }),
  }
end

---@class pacile.Accumulator
---@field rows integer how many it has seen
---@field warnings string[] the categories and tags that it had no place for
local Accumulator = {}

local class = sealed.class {
  name = "accumulator",
  computed = {
    rows = function(state)
      return state.summary and state.summary.moments.count or 0
    end,
    warnings = function(state)
      return united_warnings(state.summary and state.summary.warnings)
    end,
  },
  methods = Accumulator,
}

---@return pacile.Summary
local function summary_of(accumulator)
  local summary = class.state(accumulator).summary
  if not summary then
    check.fail("the accumulator is empty: add rows first")
  end
  return summary
end

---Adds a batch, in place. The first batch fixes the columns. After an error the accumulator is as it was.
---@param data pacile.Data
---@return pacile.Accumulator
function Accumulator:add(data)
  local state, batch = class.state(self), dataset.check(data, "the batch")
  if select(2, batch.x:shape()) == 0 then
    check.fail("an accumulator needs columns of numbers, and the batch has none")
  elseif state.summary then
    batch = schema.align(state.summary.schema, batch)
  end
  local loss = state.loss or catalog.default(batch)
  batch = signs.for_loss(batch, protocol.of(loss))
  local adapt = not state.loss and protocol.of(loss).adapt
  if adapt then
    protocol.of(loss).check(batch.y)
    loss = adapt(batch.y)
  end
  state.summary, state.loss = combined(state.summary, summarize(batch, loss)), loss
  return self
end

---What two shards must agree on. Format 1 kept none of the fields that say how the cells were read.
---@param summary pacile.Summary
---@return string
local function columns_of(summary)
  local columns = check.merge(summary.schema)
  columns.cell_options, columns.missing_numbers, columns.sorted_classes = nil, nil, nil
  return json.encode(columns)
end

---Adds the rows that another accumulator has seen, in place.
---@param other pacile.Accumulator
---@return pacile.Accumulator
function Accumulator:merge(other)
  local state, theirs = class.state(self), class.state(other)
  if not theirs.summary then
    return self
  elseif state.summary and columns_of(state.summary) ~= columns_of(theirs.summary) then
    check.fail("the accumulators have different columns or labels: read every shard `like` one data set")
  elseif state.loss and select(2, store.restore(theirs.summary.loss, state.loss)) ~= true then
    check.fail("the accumulators have different losses")
  end
  state.summary, state.loss = combined(state.summary, theirs.summary), state.loss or theirs.loss
  return self
end

---Each column's mean over the cells that were there, and the moments with the others filled by it.
---@param summary pacile.Summary
---@return pacile.Matrix, pacile.Moments
local function filled_with_means(summary)
  local sums, stand_in = summary.moments, summary.stand_in
  if not has_mask(summary) then
    return sums.origin + sums.sums / sums.count, moments.copy(sums)
  end
  local width, change = select(2, stand_in:shape()), {}
  for column = 1, width do
    local missing = sums.origin:get(1, width + column) * sums.count + sums.sums:get(1, width + column)
    local excess = (sums.origin:get(1, column) - stand_in:get(1, column)) * sums.count + sums.sums:get(1, column)
    change[column] = sums.count - missing > 0.5 and excess / (sums.count - missing) or 0
  end
  return stand_in + { change }, refilled(summary, matrix.new { change }, false)
end

---@param sums pacile.Moments it is used up
---@return pacile.Step, pacile.Moments
local function standardized(sums)
  local mean, centered = sums.origin + sums.sums / sums.count, moments.center(sums)
  local spreads, map = {}, {}
  for column = 1, select(2, mean:shape()) do
    -- Below this share of the mean, a spread is only the rounding of a constant column.
    local spread = math.sqrt(math.max(0, centered.gram:get(column, column)) / sums.count)
    spreads[column] = spread > 1e-15 * math.abs(mean:get(1, column)) and spread or 0
    map[column] = { [column] = spreads[column] > 0 and 1 / spread or 0 }
  end
  centered.origin = mean * 0
  local step = { kind = "standardize", shift = mean, divisor = scaling.divisors(matrix.new { spreads }) }
  return step, moments.transform(centered, matrix.sparse(map, #map))
end

local FIT_VALIDATORS = {
  lambda = check.required(check.non_negative),
  intercept = check.default(check.boolean, true),
  standardize = check.default(check.boolean, false),
}

---The model that `pacile.learner.ridge` would fit on all the rows at once.
---@param options { lambda: number, intercept?: boolean, standardize?: boolean }
---@return pacile.Model
function Accumulator:fit(options)
  local summary, settings = summary_of(self), check.settings("accumulator:fit", options, FIT_VALIDATORS)
  local fill, sums = filled_with_means(summary)
  local steps = {}
  if settings.standardize then
    steps[1], sums = standardized(sums)
  end
  local fit = system.solve(system.from_moments(sums, settings.intercept), settings.lambda)
  for _, part in ipairs { fill, fit.weights, fit.intercept } do
    matrix.check_cells(part, "the sums are too large: their fit")
  end
  return model.new {
    schema = summary.schema,
    fill = fill,
    steps = steps,
    head = { weights = fit.weights, intercept = fit.intercept },
    loss = class.state(self).loss,
    loss_record = summary.loss,
    report = { converged = true, steps = 0, lambda = settings.lambda, warnings = self.warnings[1] and self.warnings },
    fingerprint = summary.fingerprint,
  }
end

---Its sums as JSON text.
---@return string
function Accumulator:encode()
  return envelope.encode("accumulator", summary_of(self))
end

---Writes that text, as `model:save` does.
---@param path string
---@return boolean? saved
---@return string? problem
function Accumulator:save(path)
  return envelope.save("accumulator:save", path, Accumulator.encode(self))
end

local accumulator = {}

---An empty accumulator: the sums that ridge regression needs, in memory that does not grow with the rows.
---@param options? { loss?: pacile.Loss }
---@return pacile.Accumulator
function accumulator.new(options)
  local loss = check.settings("pacile.accumulator.new", options, load.options).loss
  if loss and protocol.of(loss).adapt then
    check.fail("an accumulator needs a loss whose outputs are fixed before the first batch")
  end
  return class.new { loss = loss }
end

local stored = check.required(envelope.dense)
local CONTENT = {
  schema = load.saved_schema,
  loss = check.required(check.table),
  stand_in = stored,
  fingerprint = fingerprint.saved,
  warnings = check.list_of(check.string),
  moments = check.required(check.record {
    count = check.required(check.whole(1, 1 << 53)),
    origin = stored,
    sums = stored,
    gram = stored,
    cross = stored,
    target_sums = stored,
  }),
}

---@param summary pacile.Summary
---@param dimension integer
local function fits_together(summary, dimension)
  local sums, columns = summary.moments, schema.x_columns(summary.schema)
  local width = has_mask(summary) and 2 * columns or columns
  return check.has_shape(summary.stand_in, 1, columns)
    and check.has_shape(sums.origin, 1, width)
    and check.has_shape(sums.sums, 1, width)
    and check.has_shape(sums.gram, width, width)
    and check.has_shape(sums.cross, dimension, width)
    and check.has_shape(sums.target_sums, 1, dimension)
end

---An accumulator from the text of `encode`. A loss of your own must be handed back.
---@param text string
---@param options? { loss?: pacile.Loss } a user's own loss must be handed back
---@return pacile.Accumulator?
---@return string? problem
function accumulator.decode(text, options)
  local given = check.settings("pacile.accumulator.decode", options, load.options).loss
  return envelope.decode("accumulator", check.value("the text", text, check.string), function(content)
    local summary = check.settings("the content", content, CONTENT)
    load.check_outputs(summary.schema, text)
    local loss, same = store.restore(summary.loss, given)
    if not loss or same ~= true then
      return nil, not loss and tostring(same) or "its rows were summed under another loss than the one given"
    elseif not fits_together(summary, protocol.of(loss).dimension) then
      check.fail("its parts do not fit together")
    end
    return class.new { loss = loss, summary = summary }
  end)
end

---An accumulator from the file that `save` wrote.
---@param path string
---@param options? { loss?: pacile.Loss }
---@return pacile.Accumulator?
---@return string? problem
function accumulator.load(path, options)
  check.settings("pacile.accumulator.load", options, load.options)
  return envelope.load("pacile.accumulator.load", path, accumulator.decode, options)
end

return accumulator
