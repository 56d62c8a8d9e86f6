-- The settings that every learner of boosted trees takes.
local check = require "pacile.support.check"

local share = check.number_where("a number above 0, up to 1", function(value)
  return value > 0 and value <= 1
end)

return {
  rounds = check.count,
  leaves = check.whole(2, 4096),
  rate = share,
  bins = check.whole(2, 255),
  least_rows = check.count,
  penalty = check.non_negative,
  feature_share = share,
  seed = check.seed,
}
