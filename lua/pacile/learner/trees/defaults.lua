-- The settings of boosting that follow from the size of the data.

-- With fewer rows, each output's own tree would see too little. With more outputs, they would take too long.
local FEWEST_ROWS_APART, MOST_OUTPUTS_APART = 2000, 10

---@param rows integer
---@param outputs integer
---@param cells? number that are not zero in a typical row
---@return pacile.Boosting
return function(rows, outputs, cells)
  -- Among many features, fewer at a time and coarser ones do as well, and cost far less.
  local thinning = math.min(1, math.sqrt(16 / (cells or 1)))
  local together = outputs > MOST_OUTPUTS_APART or outputs > 2 and rows < FEWEST_ROWS_APART
  -- Where a round is dear, as it is with a tree for each of several classes, longer steps save rounds.
  local is_dear = rows * (outputs > 2 and not together and outputs or 1) >= 100000
  return {
    rounds = 1000,
    patience = is_dear and 14 or 20,
    leaves = rows < 1500 and 12 or rows < 30000 and 31 or rows < 300000 and 63 or 127,
    rate = rows >= 200000 and 0.2 or is_dear and 0.15 or 0.1,
    least_rows = math.max(1, math.min(20, math.floor(math.sqrt(rows) / 3))),
    penalty = 1,
    feature_share = 0.6 * thinning,
    bins = math.floor(math.min(255, math.max(32, 600 / (cells or 1), rows * thinning ^ 2 / 12))),
    together = together,
  }
end
