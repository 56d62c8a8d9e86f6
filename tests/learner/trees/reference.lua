-- Boosting by brute force, on the rows themselves: every split of every leaf is tried, with no bins and no histograms.
local reference = {}

local function total(rows, values)
  local sum = 0
  for _, row in ipairs(rows) do
    sum = sum + values[row]
  end
  return sum
end

-- Each test says whether a row goes left. A category's are all its subsets.
local function all_tests(problem, rows)
  local tests = {}
  for column = 1, #problem.x[1] do
    local codes = problem.categories and problem.categories[column]
    for subset = 1, codes and (1 << codes) - 2 or 0 do
      tests[#tests + 1] = function(row)
        return subset >> (problem.x[row][column] - 1) & 1 == 1
      end
    end
    for _, pivot in ipairs(codes and {} or rows) do
      for _, missing_left in ipairs { true, false } do
        tests[#tests + 1] = function(row)
          local value = problem.x[row][column]
          return value <= problem.x[pivot][column] or value ~= value and missing_left
        end
      end
    end
  end
  return tests
end

local function best_split(problem, rows, residuals, weights)
  local function score(side)
    local squares = 0
    for _, of_output in ipairs(residuals) do
      squares = squares + total(side, of_output) ^ 2
    end
    return squares / (total(side, weights) + problem.penalty)
  end
  local best, least = { gain = 1e-9, rows = rows }, (problem.least_rows - 0.5) * total(rows, weights) / #rows
  for _, goes_left in ipairs(all_tests(problem, rows)) do
    local left, right = {}, {}
    for _, row in ipairs(rows) do
      table.insert(goes_left(row) and left or right, row)
    end
    local gain = math.min(total(left, weights), total(right, weights)) >= least
      and score(left) + score(right) - score(rows)
    best = gain and gain > best.gain and { gain = gain, rows = rows, left = left, right = right } or best
  end
  return best
end

local function grow(problem, residuals, weights)
  local all = {}
  for row = 1, #problem.x do
    all[row] = row
  end
  local leaves = { best_split(problem, all, residuals, weights) }
  while #leaves < problem.leaves do
    table.sort(leaves, function(a, b)
      return a.gain > b.gain
    end)
    if not leaves[1].left then
      break
    end
    local parent = table.remove(leaves, 1)
    leaves[#leaves + 1] = best_split(problem, parent.left, residuals, weights)
    leaves[#leaves + 1] = best_split(problem, parent.right, residuals, weights)
  end
  return leaves
end

local function linked(link, scores)
  local means, sum = {}, 0
  for output, score in ipairs(scores) do
    means[output] = link == "identity" and score or link == "logistic" and 1 / (1 + math.exp(-score)) or math.exp(score)
    sum = sum + means[output]
  end
  for output, mean in ipairs(link == "softmax" and means or {}) do
    means[output] = mean / sum
  end
  return means
end

local function add_round(problem, scores)
  local outputs, residuals, weights = #problem.start, {}, {}
  for output = 1, outputs do
    residuals[output], weights[output] = {}, {}
    for row, target in ipairs(problem.targets) do
      local mean = linked(problem.link, scores[row])[output]
      residuals[output][row] = target[output] - mean
      weights[output][row] = problem.link == "identity" and 1 or mean * (1 - mean)
    end
  end
  local shared = problem.together and grow(problem, residuals, weights[1])
  for output = 1, outputs do
    for _, leaf in ipairs(shared or grow(problem, { residuals[output] }, weights[output])) do
      local step = total(leaf.rows, residuals[output]) / (total(leaf.rows, weights[output]) + problem.penalty)
      for _, row in ipairs(leaf.rows) do
        scores[row][output] = scores[row][output] + problem.rate * step
      end
    end
  end
end

-- The estimates for the training rows.
function reference.boost(problem)
  local scores = {}
  for row = 1, #problem.x do
    scores[row] = { table.unpack(problem.start) }
  end
  for _ = 1, problem.rounds do
    add_round(problem, scores)
  end
  for row, of_row in ipairs(scores) do
    scores[row] = linked(problem.link, of_row)
  end
  return scores
end

return reference
