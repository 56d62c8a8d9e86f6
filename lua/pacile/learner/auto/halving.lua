-- Successive halving: fits the candidates in rounds on more and more rows. One stays while what it adds to the blend
-- repays its time. Times are guessed from the data's shape, never measured, so the same rows give the same model.
local batch = require "pacile.math.batch"
local blend = require "pacile.learner.auto.blend"
local samples = require "pacile.learner.sample"

local MOST_ROWS_IN_ONE_ROUND, FIRST_ROUND_ROWS, GROWTH, LEAST_GROWTH = 1000, 700, 6, 2.5
-- A candidate must lower the blend's squared error by this share for each second beyond the free ones, or by the most.
local FREE_SECONDS, GAIN_PER_SECOND, MOST_GAIN_ASKED = 0.3, 0.003, 0.015
-- With a round still to come, it is enough to be this near the best. One that improves need only be this near.
local NEAR, NEAR_IF_IMPROVING = 1.03, 1.3
-- If the best is one that improves, more rows will leave the others less to add, so they must gain this much more.
local FACTOR_BEHIND_IMPROVING = 3

---@param candidates pacile.Candidate[]
---@param sample pacile.Sample
---@param is_final boolean
---@return pacile.Member[]
local function fit_all(candidates, sample, is_final)
  local members = {}
  for index, candidate in ipairs(candidates) do
    members[index] = candidate.fit(sample, candidate.member, is_final and candidate.leads or false, is_final)
    candidate.member, members[index].name = members[index], candidate.name
  end
  return members
end

---The slowest are judged first, so that of two that do the same, the faster stays.
---@param candidates pacile.Candidate[]
---@param compared pacile.BlendProblem
---@param is_last boolean no round is left before the final one
---@return pacile.Candidate[]
local function survivors(candidates, compared, is_last)
  local staying, alone, least, seconds, price = {}, {}, math.huge, {}, GAIN_PER_SECOND
  for index in ipairs(candidates) do
    staying[index], alone[index] = index, blend.error(compared, { index })
    least = math.min(least, alone[index])
  end
  for index, candidate in ipairs(candidates) do
    candidate.leads = alone[index] == least
    seconds[index] = candidate.seconds(candidate.leads)
    price = candidate.leads and candidate.improves and FACTOR_BEHIND_IMPROVING * GAIN_PER_SECOND or price
  end
  local slowest_first = table.move(staying, 1, #staying, 1, {})
  table.sort(slowest_first, function(a, b)
    return seconds[a] > seconds[b] or seconds[a] == seconds[b] and a > b
  end)
  for _, index in ipairs(slowest_first) do
    local others = blend.without(staying, index)
    local asked = math.min(MOST_GAIN_ASKED, price * (seconds[index] - FREE_SECONDS))
    local near = candidates[index].improves and NEAR_IF_IMPROVING or not is_last and NEAR or 0
    if #others > 0 and asked > 0 and alone[index] >= near * least
      and blend.error(compared, others) <= (1 + asked) * blend.error(compared, staying) then
      staying = others
    end
  end
  return batch.select(candidates, staying)
end

---@param whole pacile.Sample
---@param candidates pacile.Candidate[] each is left with its last `member`
---@return pacile.Member[] members of those that reached the final round, which has all the rows
return function(whole, candidates)
  local rows, is_last = FIRST_ROUND_ROWS, whole.rows <= MOST_ROWS_IN_ONE_ROUND
  while not is_last do
    local sample = samples.with_folds(samples.select(whole, samples.random_rows(whole, rows)))
    is_last = GROWTH * rows * LEAST_GROWTH > whole.rows
    candidates = survivors(candidates, blend.compare(sample, fit_all(candidates, sample, false)), is_last)
    rows, is_last = GROWTH * rows, is_last or #candidates == 1
  end
  candidates[1].leads = candidates[1].leads or #candidates == 1
  return fit_all(candidates, whole, true)
end
