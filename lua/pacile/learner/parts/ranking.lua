-- Where only the best items count, LambdaMART is one more candidate of `auto`. Its scores estimate nothing, so least
-- squares can't weigh it. It gets half of the blend, unless the held-out loss clearly prefers all or none.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local lambdamart = require "pacile.learner.parts.lambdamart"
local parts = require "pacile.learner.parts"
local scorer = require "pacile.model.parts"

local matrix = core.matrix

local FEWEST_ROWS, FOLDS = 20, 5

---The rows of which the blend held out every item, and its estimates by item.
---@param whole pacile.PartRows
---@param held_out pacile.HeldOut
---@return integer[] rows
---@return table<integer, number> estimates
local function held_rows(whole, held_out)
  local rows, estimates, scores = {}, {}, held_out.scores:column(1)
  for index, item in ipairs(held_out.y:column(2)) do
    estimates[math.floor(item)] = scores[index]
  end
  for row, last in ipairs(whole.ends) do
    local is_held = true
    for item = (whole.ends[row - 1] or 0) + 1, last do
      is_held = is_held and estimates[item] ~= nil
    end
    rows[#rows + 1] = is_held and row or nil
  end
  return rows, estimates
end

---Most of the rows are parted into folds, by their groups. Fewer are one fold.
---@param sample pacile.Sample
---@param rows integer[]
---@return integer[]
local function folds_of(sample, rows)
  local ends, folds, by_unit, units = sample.task.whole.ends, {}, {}, 0
  for row = 1, #ends do
    folds[row] = 0
  end
  for _, row in ipairs(rows) do
    local unit = sample.groups and sample.groups[ends[row]] or row
    units = units + (by_unit[unit] and 0 or 1)
    by_unit[unit] = by_unit[unit] or 2 * #rows > #ends and not sample.time and (units - 1) % FOLDS + 1 or 1
    folds[row] = by_unit[unit]
  end
  return folds
end

---Some rows' values, with their mean and their spread within rows.
---@param ends integer[]
---@param rows integer[]
---@param by_item table<integer, number>
---@return { values: pacile.Matrix, mean: number, spread: number }
local function gathered(ends, rows, by_item)
  local values, squares = {}, 0
  for _, row in ipairs(rows) do
    local own = table.move(by_item, (ends[row - 1] or 0) + 1, ends[row], 1, {})
    local column = matrix.column(own)
    squares = squares + (column - column:mean()):norm() ^ 2
    table.move(own, 1, #own, #values + 1, values)
  end
  return { values = matrix.column(values), mean = matrix.column(values):mean(), spread = math.sqrt(squares) }
end

---@param whole pacile.PartRows
---@param rows integer[]
---@param blended pacile.Matrix
---@param ranked pacile.Matrix
---@return number weight of the second
local function weigh(whole, rows, blended, ranked)
  local function losses(weight)
    local scores = scorer.by_row(batch.select(whole.items, rows), (blended * (1 - weight) + ranked * weight):column(1))
    return whole.loss.values(whole.loss.decode(scores), batch.select(whole.y, rows))
  end
  local even, chosen, most = losses(0.5), 0.5, 0
  for _, weight in ipairs { 0, 1 } do
    local gains = even - losses(weight)
    if gains:sum() - gains:norm() > most then
      chosen, most = weight, gains:sum() - gains:norm()
    end
  end
  return chosen
end

---@param sample pacile.Sample
---@param fit pacile.Fit the blend of the other candidates
---@return pacile.Fit
return function(sample, fit)
  local whole = sample.task.whole
  if not (whole and whole.loss.parts.ranks_to and fit.held_out) or sample.most_bytes < math.huge then
    return fit
  end
  local rows, estimates = held_rows(whole, fit.held_out)
  if #rows < FEWEST_ROWS then
    return fit
  end
  local settings = lambdamart.defaults(sample)
  local ranker = lambdamart.boost(sample, settings, folds_of(sample, rows))
  local blended, ranked = gathered(whole.ends, rows, estimates), gathered(whole.ends, rows, ranker.held --[[@as table]])
  -- Its scores are put on the scale of the estimates.
  local slope = ranked.spread > 0 and blended.spread / ranked.spread or 0
  local shift = blended.mean - slope * ranked.mean
  local weight = slope > 0 and weigh(whole, rows, blended.values, ranked.values * slope + shift) or 0
  if weight == 0 then
    return fit
  elseif sample.time then
    ranker = lambdamart.boost(sample, check.merge(settings, { rounds = ranker.rounds }))
  end
  local report = { rounds = ranker.rounds, leaves = settings.leaves }
  local members = { check.merge(report, { name = "lambdamart", weight = weight }) }
  -- A stream's blend may keep it as it is.
  table.insert(fit.plan.members, { name = "lambdamart", features = {}, report = report, steps = parts.steps_of {
    steps = { ranker.step }, head = { weights = matrix.new { { slope } }, intercept = matrix.new { { shift } } } } })
  for _, member in ipairs(weight < 1 and fit.report.members or {}) do
    members[#members + 1] = check.merge(member, { weight = member.weight * (1 - weight) })
  end
  return {
    steps = { { kind = "joined", branches = { { ranker.step }, weight < 1 and parts.steps_of(fit) or nil } } },
    head = { weights = matrix.new { { weight * slope, weight < 1 and 1 - weight or nil } },
      intercept = matrix.new { { weight * shift } } },
    report = check.merge(fit.report, { members = members }),
    plan = fit.plan,
  }
end
