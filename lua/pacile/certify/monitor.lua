-- pacile.monitor: bets against a certificate, row by row. While the certificate holds, the wealth (the evidence)
-- ever reaches 1/α with a chance of at most α, however often one looks.
local batch = require "pacile.math.batch"
local certificates = require "pacile.model.certificate"
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local envelope = require "pacile.support.envelope"
local evidence = require "pacile.certify.evidence"
local inequality = require "pacile.certify.inequality"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local sealed = require "pacile.support.sealed"
local units = require "pacile.data.units"

local monitor = {}

local STAKES, MOST_POINTS, DEFAULT_ALPHA = 8, 256, 0.05
-- Throwing wealth away is always safe, and keeps it finite.
local MOST_WEALTH = 1e300
local MOST_GROUPS = 100000

---The bets against one claim.
---@class pacile.Bets
---@field count integer the rows that counted
---@field total number their sum
---@field wealth number[] at each stake

---All that is saved.
---@class pacile.Watch
---@field certificate string a checksum of it
---@field alpha number
---@field rows integer or groups
---@field bets pacile.Bets[] for each of the certificate's claims
---@field goal_only? boolean only the bets against goals count
---@field alarm_row? integer
---@field stride integer rows for each of the peaks
---@field peaks number[] the highest evidence in each stretch of rows
---@field groups? integer[] digests of the names of the latest groups that it has counted
---@field last_file? pacile.CountedFile kept for the command, like the next
---@field earlier_files? pacile.CountedFile[]

---@class pacile.MonitorState
---@field watch pacile.Watch
---@field certificate pacile.Certificate
---@field claims pacile.Claim[]
---@field model? pacile.Model
---@field is_counted table<number, any> by the digests of `watch.groups`
---@field passed_over integer

---@class pacile.Monitor
---@field alarm boolean whether the rows contradict the certificate. It stays raised
---@field alarm_row? integer where it was raised
---@field alpha number the chance of ever raising a false alarm
---@field evidence number it starts at 1, and raises the alarm on reaching 1/alpha
---@field rows integer the number of rows seen, or groups
---@field passed_over integer the copies and returning groups that it has not counted, since it was made or restored
---@field risk? number their mean loss
local Monitor = {}

---Row t opens a new bet with 1/(t(t+1)) of the first wealth, so a late change is caught too. 1/(t+1) is left unspent.
---@param bets pacile.Bets
---@param value number in [0, 1]
---@param bound number
local function place(bets, value, bound)
  local count, wealth = bets.count + 1, bets.wealth
  local opened, gain = 1 / (count * (count + 1.0)), value / math.max(bound, 1e-300) - 1
  for stake = 1, STAKES do
    gain = gain / 2
    wealth[stake] = math.min(MOST_WEALTH, (wealth[stake] + opened) * (1 + gain))
  end
  bets.count, bets.total = count, bets.total + value
end

---@param state pacile.MonitorState
---@return number
local function evidence_of(state)
  local sum, watched = 0, 0
  for claim, bets in ipairs(state.watch.bets) do
    if state.claims[claim].goal or not state.watch.goal_only then
      for stake = 1, STAKES do
        sum = sum + bets.wealth[stake] / STAKES
      end
      sum, watched = sum + 1 / (bets.count + 1), watched + 1
    end
  end
  return sum / watched
end

---Keeps a history of bounded length, by joining its points in pairs when it is full.
---@param watch pacile.Watch
---@param wealth number
local function remember(watch, wealth)
  local peaks = watch.peaks
  if watch.rows > MOST_POINTS * watch.stride then
    for point = 1, MOST_POINTS do
      peaks[point] = 2 * point <= MOST_POINTS and math.max(peaks[2 * point - 1], peaks[2 * point]) or nil
    end
    watch.stride = 2 * watch.stride
  end
  local point = (watch.rows - 1) // watch.stride + 1
  peaks[point] = math.max(peaks[point] or 0, wealth)
end

---@param state pacile.MonitorState
---@return number?
local function risk_of(state)
  local bets, range = state.watch.bets[1], state.certificate.range
  return bets.count > 0 and range[1] + (range[2] - range[1]) * bets.total / bets.count or nil
end

---@param state pacile.MonitorState
---@return string
local function describe(state)
  local watch, certificate = state.watch, state.certificate
  local function short(value)
    return core.format_number(value, "g", 4)
  end
  local lines = {
    watch.alarm_row and ("Alarm: the rows contradict the certificate, since row %d of %d."):format(watch.alarm_row,
      watch.rows) or ("No alarm after %d rows."):format(watch.rows),
    ("  Evidence:  %s, where %s raises the alarm"):format(short(evidence_of(state)), short(1 / watch.alpha)),
  }
  for index, claim in ipairs(state.claims) do
    local bets, title, level = watch.bets[index], claims.in_words(certificate, claim)
    lines[#lines + 1] = bets.count > 0 and ("  %-10s %s of %s, certified to be %s%s"):format(
      index == 1 and "Measured:" or "", title, short(claims.level(certificate, claim, bets.total / bets.count)), level,
      watch.goal_only and not claim.goal and " (not watched)" or "") or nil
  end
  if state.passed_over > 0 then
    lines[#lines + 1] = ("  Left out:  %d copies, or groups that were counted before"):format(state.passed_over)
  end
  return table.concat(lines, "\n")
end

local class = sealed.class {
  name = "monitor",
  computed = {
    alarm = function(state) return state.watch.alarm_row ~= nil end,
    alarm_row = function(state) return state.watch.alarm_row end,
    alpha = function(state) return state.watch.alpha end,
    evidence = evidence_of,
    passed_over = function(state) return state.passed_over end,
    risk = risk_of,
    rows = function(state) return state.watch.rows end,
  },
  methods = Monitor,
  describe = describe,
  advice = "add rows to it, or make a new one",
}

monitor.validator = class.validator

---@param given pacile.Monitor
---@return pacile.Watch
function monitor.watch(given)
  return class.state(given).watch
end

---Whether to count a group, which is only at its first visit: a later one is no independent draw.
---@param state pacile.MonitorState
---@param key number a digest of its name
---@return boolean
local function is_first_visit(state, key)
  local watch = state.watch
  if state.is_counted[key] then
    state.passed_over = state.passed_over + 1
    return false
  end
  watch.groups = watch.groups or {}
  watch.groups[#watch.groups + 1], state.is_counted[key] = math.tointeger(key), true
  if #watch.groups > 2 * MOST_GROUPS then
    watch.groups = batch.slice(watch.groups, MOST_GROUPS + 1, #watch.groups)
    state.is_counted = layout.positions(watch.groups)
  end
  return true
end

---@param state pacile.MonitorState
---@param given any
---@param settings pacile.UnitOptions
---@return table<integer, number>[] for each unit in turn, its value for each claim that it counts for
local function observe_rows(state, given, settings)
  if not state.model then
    check.fail("monitor:add: a monitor of a certificate alone takes losses; for rows, make it from the model")
  end
  local own = model.state(state.model)
  local all = units.as_set(predict.examples(own, given), settings)
  local originals = copies.originals(all, settings)
  local data = originals and all:select(originals) or all
  data = data.time and data:select(batch.order(data.time)) or data
  local by_name, names = {}, nil
  for claim, observed in ipairs(claims.observe(own, data, state.watch.rows)) do
    local values, found = evidence.by_unit(observed.values, data.groups, observed.rows)
    for unit, name in ipairs(found or observed.rows and observed.rows:column(1) or batch.range(1, data:size())) do
      by_name[name] = by_name[name] or {}
      by_name[name][claim] = values:get(unit, 1)
    end
    names = names or found
  end
  state.passed_over = state.passed_over + all:size() - data:size()
  local list = names and {} or by_name
  for unit, key in ipairs(names and digest.names(names):column(1) or {}) do
    local is_new = not units.is_named(dataset.schema(data), names[unit]) or is_first_visit(state, key)
    list[#list + 1] = is_new and by_name[names[unit]] or nil
  end
  return list
end

---@param state pacile.MonitorState
---@param given any
---@param settings pacile.UnitOptions
---@return table<integer, number>[]
local function observe(state, given, settings)
  if dataset.has_rows(given) then
    return observe_rows(state, given, settings)
  elseif state.watch.goal_only then
    check.fail("monitor:add: losses say nothing of a goal, so with goal_only it takes rows")
  elseif settings.groups then
    check.fail("monitor:add: groups goes with rows; with losses, give each group's mean")
  elseif type(given) == "table" and next(given) == nil then
    return {}
  elseif type(given) ~= "number" and type(given) ~= "table" and not core.matrix.is_matrix(given) then
    check.fail("monitor:add takes a data set, a loss or a list of losses, not %s", check.show(given))
  end
  local column = core.matrix.is_matrix(given) and given
    or core.matrix.column(type(given) == "number" and { given } or given, "the losses")
  if select(2, column:shape()) ~= 1 then
    check.fail("monitor:add takes one loss for each row, not %d", select(2, column:shape()))
  end
  return inequality.unit_losses(column, state.certificate.range):to_table()
end

---Takes labelled rows in the order in which they came, or their losses. Losses say nothing of a goal. Copies count
---once, and a group counts by the rows of its first call.
---@param given pacile.Data|number[]|number|pacile.Matrix
---@param options? pacile.UnitOptions
---@return pacile.Monitor self
function Monitor:add(given, options)
  local state = class.state(self)
  local watch, settings = state.watch, options and check.settings("monitor:add", options, units.validators) or {}
  for _, values in ipairs(observe(state, given, settings)) do
    for claim, bets in ipairs(watch.bets) do
      if values[claim] then
        place(bets, values[claim], state.claims[claim].bound)
      end
    end
    local wealth = evidence_of(state)
    watch.rows = watch.rows + 1
    watch.alarm_row = watch.alarm_row or wealth >= 1 / watch.alpha and watch.rows or nil
    remember(watch, wealth)
  end
  return self
end

---The state as JSON text, of bounded size. The option `state` of pacile.monitor takes it back.
---@return string
function Monitor:encode()
  return envelope.encode("monitor", class.state(self).watch)
end

local required, large = check.required, check.whole(0, 1 << 53)
local wealths = check.list_of(check.number_where("a number from 0 to 1e301", function(value)
  return value >= 0 and value <= 10 * MOST_WEALTH
end))

local file = check.record { rows = required(check.whole(1, 1 << 53)), digest = required(large),
  blocks = check.list_of(large) }

local SAVED = {
  certificate = required(check.string),
  alpha = required(check.probability),
  rows = required(large),
  bets = required(check.list_of(check.record {
    count = required(large),
    total = required(check.non_negative),
    wealth = required(wealths),
  })),
  goal_only = check.boolean,
  alarm_row = large,
  stride = required(check.whole(1, 1 << 53)),
  peaks = required(wealths),
  groups = check.list_of(large),
  last_file = file,
  earlier_files = check.list_of(file),
}

---@param text string
---@param fresh pacile.Watch of the same certificate
---@param alpha? number
---@return pacile.Watch?
---@return string? problem
local function restore(text, fresh, alpha)
  return envelope.decode("monitor", text, function(content)
    local watch = check.settings("the content", content, SAVED)
    if watch.certificate ~= fresh.certificate then
      return nil, "the monitor's state is of another certificate; a new model needs a new state"
    elseif alpha and alpha ~= watch.alpha then
      return nil, ("the monitor's state has an alpha of %s, which can't change"):format(check.show(watch.alpha))
    elseif fresh.goal_only and not watch.goal_only then
      return nil, "the monitor's state watches every claim, which can't change"
    end
    local fits = #watch.bets == #fresh.bets and #watch.peaks <= MOST_POINTS and watch.bets[1].count == watch.rows
      and #watch.peaks == (watch.rows + watch.stride - 1) // watch.stride
    for _, bets in ipairs(watch.bets) do
      fits = fits and #bets.wealth == STAKES
    end
    return fits and watch or check.fail("its parts do not fit together")
  end)
end

monitor.validators = { alpha = check.probability, state = check.string, goal_only = check.boolean }

---Watches for rows that contradict a certificate. A certificate without its model takes only losses. `alpha` is the
---chance of ever raising a false alarm, 0.05 by default. A `state` that is damaged, or is of another certificate, gives
---nil and a message. With `goal_only`, a rise in the loss alone raises no alarm.
---@param given pacile.Model|pacile.Certificate
---@param options? { alpha?: number, state?: string, goal_only?: boolean }
---@return pacile.Monitor?
---@return string? problem only with a `state` that is damaged, or is of another certificate
function monitor.new(given, options)
  local settings = check.settings("pacile.monitor", options, monitor.validators)
  local is_model = model.validator.accepts(check.value("pacile.monitor: its first argument", given,
    check.either(model.validator, certificates.validator)))
  local certificate = not is_model and given or given.certificate
    or check.fail("pacile.monitor needs a model with a certificate: use pacile.certify or model:certify")
  ---@cast certificate pacile.Certificate
  if settings.goal_only and not (is_model and certificate.goal) then
    check.fail("pacile.monitor: goal_only needs a model with a goal")
  end
  local listed = claims.list(certificate)
  local fresh = { certificate = core.codec.checksum(certificate:to_json()), alpha = settings.alpha or DEFAULT_ALPHA,
    rows = 0, bets = {}, stride = 1, peaks = {}, goal_only = settings.goal_only or nil }
  for claim in ipairs(listed) do
    fresh.bets[claim] = { count = 0, total = 0, wealth = core.matrix.zeros(1, STAKES):row(1) }
  end
  local watch, problem = fresh, nil ---@type pacile.Watch?, string?
  if settings.state then
    watch, problem = restore(settings.state, fresh, settings.alpha)
  end
  if not watch then
    return nil, problem
  end
  return class.new { watch = watch, certificate = certificate, claims = listed, model = is_model and given or nil,
    is_counted = layout.positions(watch.groups or {}), passed_over = 0 }
end

return monitor
