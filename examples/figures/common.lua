-- What the figures' scripts share. Each is run from the project's root, with the output folder as its argument.
local pacile = require "pacile"

local common = {}

function common.path(name)
  return (arg[1] or ".") .. "/" .. name
end

-- Without gnuplot, the message says where the data was kept.
function common.draw(plot, name, ...)
  local drawn, problem = plot(common.path(name .. ".png"), ...)
  print(drawn and common.path(name .. ".png") or problem)
end

-- `count` numbers from 10^low to 10^high.
function common.log_spaced(low, high, count)
  local values = {}
  for k = 1, count do
    values[k] = 10 ^ (low + (high - low) * (k - 1) / (count - 1))
  end
  return values
end

function common.curve(label, x, f, style)
  local y = {}
  for k, value in ipairs(x) do
    y[k] = f(value)
  end
  return { label = label, x = x, y = y, style = style }
end

-- The mean of a result over the seeds, in a band of one standard deviation.
function common.band(label, records, x, value)
  local series = { label = label, x = {}, y = {}, low = {}, high = {} }
  for k, row in ipairs(pacile.experiment.summarize(records, { by = { x }, value = value })) do
    series.x[k], series.y[k] = row[x], row.mean
    series.low[k], series.high[k] = row.mean - row.deviation, row.mean + row.deviation
  end
  return series
end

-- The random problem of Figures 5 and 6: its rows, its targets and the posterior's mean.
function common.integer_problem(rng, m)
  local function integers(rows, columns, low, high)
    local cells = pacile.matrix.zeros(rows, columns)
    for row = 1, rows do
      for column = 1, columns do
        cells:set(row, column, rng:integer(low, high))
      end
    end
    return cells
  end
  return integers(m, 8, -10, 9), integers(m, 2, -1, 0), integers(2, 8, -10, 9)
end

return common
