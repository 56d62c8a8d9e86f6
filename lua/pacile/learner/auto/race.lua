-- Runs the entrants in heats on more and more rows. One stays while what it adds to the blend repays its time.
-- Times are guessed from the shape of the data, never measured, so the same rows always give the same model.
local blend = require "pacile.learner.auto.blend"
local samples = require "pacile.learner.sample"

local MOST_ROWS_WITHOUT_HEATS, FIRST_HEAT, GROWTH, LEAST_GROWTH = 1000, 700, 6, 2.5
-- An entrant must lower the blend's squared error by this share for each second beyond the free ones, or by the most.
local FREE_SECONDS, GAIN_PER_SECOND, MOST_GAIN_ASKED = 0.3, 0.003, 0.015
-- With a heat still to come, it is enough to be this near the leader. One that improves need only be this near.
local NEAR, NEAR_IF_IMPROVING = 1.03, 1.3

---@class pacile.Runner
---@field entrant pacile.Entrant
---@field member pacile.Member from its last heat
---@field leads? boolean

---@param runners pacile.Runner[]
---@param sample pacile.Sample
---@param is_final boolean
---@return pacile.Runner[]
local function run(runners, sample, is_final)
  for _, runner in ipairs(runners) do
    runner.member = runner.entrant.fit(sample, runner.member, is_final and runner.leads or false, is_final)
  end
  return runners
end

---The slowest are judged first, so that of two that do the same, the faster stays.
---@param runners pacile.Runner[]
---@param compared pacile.BlendProblem
---@param is_last boolean no heat is left before the final
---@return pacile.Runner[]
local function survivors(runners, compared, is_last)
  local staying, alone, least, seconds = {}, {}, math.huge, {}
  for index in ipairs(runners) do
    staying[index], alone[index] = index, blend.error(compared, { index })
    least = math.min(least, alone[index])
  end
  for index, runner in ipairs(runners) do
    runner.leads = alone[index] == least
    seconds[index] = runner.entrant.seconds(runner.leads)
  end
  local slowest_first = table.move(staying, 1, #staying, 1, {})
  table.sort(slowest_first, function(a, b)
    return seconds[a] > seconds[b] or seconds[a] == seconds[b] and a > b
  end)
  for _, index in ipairs(slowest_first) do
    local others = blend.without(staying, index)
    local asked = math.min(MOST_GAIN_ASKED, GAIN_PER_SECOND * (seconds[index] - FREE_SECONDS))
    local near = runners[index].entrant.improves and NEAR_IF_IMPROVING or not is_last and NEAR or 0
    if #others > 0 and asked > 0 and alone[index] >= near * least
      and blend.error(compared, others) <= (1 + asked) * blend.error(compared, staying) then
      staying = others
    end
  end
  local kept = {}
  for place, index in ipairs(staying) do
    kept[place] = runners[index]
  end
  return kept
end

---@param whole pacile.Sample
---@param entrants pacile.Entrant[]
---@return pacile.Runner[] finalists
---@return pacile.Runner[] all
return function(whole, entrants)
  local all = {}
  for index, entrant in ipairs(entrants) do
    all[index] = { entrant = entrant }
  end
  local runners, rows = all, FIRST_HEAT
  local is_last = whole.rows <= MOST_ROWS_WITHOUT_HEATS
  while not is_last do
    local sample = samples.with_folds(samples.select(whole, samples.random_rows(whole, rows)))
    is_last = GROWTH * rows * LEAST_GROWTH > whole.rows
    runners, rows = survivors(runners, blend.compare(sample, run(runners, sample, false)), is_last), GROWTH * rows
    is_last = is_last or #runners == 1
  end
  runners[1].leads = runners[1].leads or #runners == 1
  return run(runners, whole, true), all
end
